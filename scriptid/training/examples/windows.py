"""The classifier's examples: windows cut from rendered and real lines, worn and labelled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from random import Random

import cv2
import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, UNKNOWN
from scriptid.training.examples import framing, real_ink
from scriptid.training.examples.cutting import Cut, cut
from scriptid.training.examples.framing import Framing
from scriptid.training.examples.labels import ANY_LATIN, IGNORE, ILLEGIBLE, LABELS, Example
from scriptid.training.examples.line_bank import Bank
from scriptid.training.examples.nontext import nontext
from scriptid.training.examples.surfaces import Surfaces, rescanned
from scriptid.training.real.lines import RealLine
from scriptid.training.real.sources import PARTLY_FRAKTUR
from scriptid.training.synthesis.sampling import weighted_choice
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.inputs import FRAMES, Orientation, standard_windows


@dataclass(frozen=True)
class RenderedKind:
    """A kind of example that is made from rendered lines."""

    lines: str  # their kind in the bank
    framing: Framing
    surface: Callable[[Surfaces, np.ndarray, Random], np.ndarray]


RENDERED_KINDS = {
    "print": RenderedKind("print", framing.TYPE, Surfaces.printed),
    "letterpress": RenderedKind("print", framing.TYPE, Surfaces.letterpress),
    "newsprint": RenderedKind("print", framing.NEWSPRINT, Surfaces.newsprint),
    "dots": RenderedKind("dots", framing.TYPE, Surfaces.printed),
    "numbers": RenderedKind("numbers", framing.NUMBERS, Surfaces.printed),
    "formula": RenderedKind("formula", framing.FORMULA, Surfaces.printed),
    "running hand": RenderedKind("running hand", framing.HANDWRITING, Surfaces.manuscript),
    "book hand": RenderedKind("book hand", framing.BOOK_HAND, Surfaces.manuscript),
    "palm leaf": RenderedKind("palm leaf", framing.PALM_LEAF, Surfaces.palm_leaf),
    "tablet": RenderedKind("running hand", framing.TABLET, Surfaces.tablet),
    "written word": RenderedKind("running hand", framing.WRITTEN_WORD, Surfaces.manuscript),
    "blurred": RenderedKind("print", framing.TYPE, Surfaces.blurred),
    "character": RenderedKind("character", framing.CHARACTER, Surfaces.tablet),
    "sign": RenderedKind("sign", framing.SIGN, Surfaces.sign),
}
# The weight of each kind of example
MIX = {
    "print": 22,
    "letterpress": 10,
    "newsprint": 4.5,
    "dots": 1.3,
    "numbers": 1.6,
    "formula": 0.6,
    "running hand": 14,
    "book hand": 9.5,
    "palm leaf": 3,
    "tablet": 3,
    "written word": 3,
    "blurred": 0.8,
    "character": 1.8,
    "sign": 13,
    "real": 10,
    "real, redrawn": 3,
    "real, mirrored": 3,
    "no text": 6,
}
# The scout, which is the fast network, answers for print. It needs only enough of the other kinds
# to recognise them, and leave them to the classifier.
SCOUT_MIX = MIX | {"print": 70, "letterpress": 25, "newsprint": 8, "character": 0}
FLIPPED_SHARE = 0.09  # of the windows are turned upside down, and teach no script


class Examples:
    """Makes examples of those kinds in `MIX` that it has lines for."""

    def __init__(
        self,
        bank: Bank,
        real: Sequence[RealLine] = (),
        papers: Sequence[np.ndarray] = (),
        photographs: Sequence[np.ndarray] = (),
    ) -> None:
        self._bank = bank
        self._surfaces = Surfaces(papers, photographs, stamps=bank["print"])
        self._makers: dict[str, Callable[[Random], Example]] = {
            name: partial(self._rendered, name)
            for name, kind in RENDERED_KINDS.items()
            if kind.lines in bank
        }
        self._makers["no text"] = self._no_text

        trained_on = [each for each in real if not each.source.held_out]
        hands = [each for each in trained_on if each.source.handwritten]
        asymmetric = [each for each in hands if each.source.script not in real_ink.SYMMETRIC]
        self._add_real_kind("real", self._real, trained_on, latin_weight=1)
        self._add_real_kind("real, redrawn", self._redrawn, hands, latin_weight=1.5)
        # As much Latin is shown mirrored as not, so that only its letters can tell.
        self._add_real_kind("real, mirrored", self._mirrored, asymmetric, latin_weight=4)

    def _add_real_kind(
        self,
        name: str,
        make: Callable[[RealLine, Random], Example],
        lines: Sequence[RealLine],
        latin_weight: float,
    ) -> None:
        """Add a kind of example that `make` makes from any of `lines`, if there are some."""
        if lines:
            weights = list(accumulate(real_ink.balanced_weights(lines, latin_weight)))
            self._makers[name] = partial(_from_any_line, make, lines, weights)

    def batch(self, mix: Mapping[str, float], size: int, rng: Random) -> list[np.ndarray]:
        """Return an array for each field of `Example`, with the windows standardised."""
        examples = [self.example(mix, rng) for _ in range(size)]
        windows, *labels = (np.array(column) for column in zip(*examples, strict=True))
        return [standard_windows(windows), *labels]

    def example(self, mix: Mapping[str, float], rng: Random) -> Example:
        """Return one example, of a kind that is drawn by its weight in `mix`."""
        name = weighted_choice(rng, {name: mix.get(name, 0) for name in self._makers})
        return self._makers[name](rng)

    def _rendered(self, name: str, rng: Random) -> Example:
        """Return a window of a rendered line, of the kind that `RENDERED_KINDS` calls `name`."""
        kind = RENDERED_KINDS[name]
        line = rng.choice(self._bank[kind.lines])
        line_framing = kind.framing
        if line.script == "Armn" and not line.handwritten:  # its usual type is slanted
            line_framing = replace(line_framing, italic_share=0.35)
        piece = cut(line, line_framing, rng)
        window = kind.surface(self._surfaces, piece.pixels, rng)
        # One character says little about which way is up.
        example = _labelled(window, piece, line, rng, may_flip=name != "character")
        # A sign may be painted by hand.
        return example._replace(handwritten=IGNORE) if name == "sign" else example

    def _real(self, real: RealLine, rng: Random) -> Example:
        """Return a window of a real line, as it was scanned or with its ink on other paper."""
        if rng.random() < 0.55:
            piece = cut(real.line, framing.REAL_LINE, rng, scan=real.gray)
            window = rescanned(piece.pixels, rng)
        else:  # its ink goes on other paper, so that the paper is no sign of its script
            piece = cut(real.line, framing.REAL_LINE, rng)
            surface = self._surfaces.manuscript if real.line.handwritten else self._surfaces.printed
            window = surface(piece.pixels, rng)
        if real.source.name in PARTLY_FRAKTUR:
            scripts = [ANY_LATIN if script == "Latn" else script for script in piece.scripts]
            piece = piece._replace(scripts=scripts)
        example = _labelled(window, piece, real.line, rng, may_flip=real.line.script != ILLEGIBLE)
        return example._replace(handwritten=IGNORE) if real.source.handwritten is None else example

    def _redrawn(self, real: RealLine, rng: Random) -> Example:
        line = real_ink.redrawn(real_ink.excerpt(real, rng).line, rng)
        piece = cut(line, framing.REAL_LINE, rng)
        surface = self._surfaces.tablet if rng.random() < 0.4 else self._surfaces.manuscript
        return _labelled(surface(piece.pixels, rng), piece, line, rng)

    def _mirrored(self, real: RealLine, rng: Random) -> Example:
        return self._real(real_ink.mirrored(real_ink.excerpt(real, rng), rng), rng)

    def _no_text(self, rng: Random) -> Example:
        kind = "running hand" if "running hand" in self._bank and rng.random() < 0.3 else "print"
        text = cut(rng.choice(self._bank[kind]), framing.TYPE, rng).pixels
        return Example(nontext(self._surfaces, text, rng), frames=[LABELS[NO_TEXT]] * FRAMES)


def _from_any_line(
    make: Callable[[RealLine, Random], Example],
    lines: Sequence[RealLine],
    cumulative_weights: Sequence[float],
    rng: Random,
) -> Example:
    return make(rng.choices(lines, cum_weights=cumulative_weights)[0], rng)


def _labelled(
    window: np.ndarray, piece: Cut, line: SetLine, rng: Random, may_flip: bool = True
) -> Example:
    """Label `window`, which shows that `piece` of `line`, or else turn it upside down."""
    frames = [LABELS[script] for script in piece.scripts]
    if set(piece.scripts) == {NO_TEXT}:
        return Example(window, frames)
    has_orientation = line.script not in (UNKNOWN, ILLEGIBLE)
    if may_flip and has_orientation and rng.random() < FLIPPED_SHARE:
        return Example(
            window=cv2.rotate(window, cv2.ROTATE_180),
            frames=[IGNORE] * FRAMES,
            orientation=Orientation.FLIPPED_COLUMN if line.column else Orientation.FLIPPED,
            handwritten=int(line.handwritten),
        )
    orientation = Orientation.COLUMN if line.column else Orientation.UPRIGHT
    return Example(
        window=window,
        frames=frames,
        whole=_label_of_whole(piece.scripts),
        orientation=orientation if has_orientation else IGNORE,
        handwritten=int(line.handwritten),
        letters=piece.letters,
    )


def _label_of_whole(frame_scripts: Sequence[str]) -> int:
    """Return the label of a window's only script, or IGNORE if it has none or several."""
    scripts = set(frame_scripts) - {NO_TEXT, NO_SCRIPT}
    if len(scripts) > 1:  # Chinese that both forms share goes with whatever is beside it
        scripts.discard("Hani")
    return LABELS[scripts.pop()] if len(scripts) == 1 else IGNORE
