"""The classifier's examples: windows cut from rendered and real lines, worn and labelled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from random import Random

import cv2
import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, UNKNOWN
from scriptid.training.examples import real_ink
from scriptid.training.examples.cutting import Cut, Framing, cut
from scriptid.training.examples.labels import ANY_LATIN, IGNORE, ILLEGIBLE, LABELS, Example
from scriptid.training.examples.line_bank import Bank
from scriptid.training.examples.nontext import nontext
from scriptid.training.examples.surfaces import Surfaces, rescanned
from scriptid.training.real.lines import RealLine
from scriptid.training.real.sources import PARTLY_FRAKTUR
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.inputs import FRAMES, Orientation, standard_windows

TYPE = Framing()
PEN = Framing(
    size=-0.06,
    size_spread=0.17,
    stretch_spread=0.19,
    shift_spread=2,
    tilt_spread=0.02,
    italic=0,
    bend=0.75,
    leading=(0.8, 1.4),
    lone=0.15,
)
SCAN = replace(PEN, size=-0.02, slant_spread=0.1, bend=0.8, neighbours=0, lone=0.1)
SIGN = Framing(
    size=0.04,
    size_spread=0.17,
    stretch_spread=0.26,
    shift_spread=2,
    tilt_spread=0.055,
    slant_spread=0.11,
    perspective=0.002,
    least_height=0.5,
    neighbours=0.2,
    leading=(0.95, 1.5),
    lone=0.45,
)
WORD = replace(PEN, size=0.05, stretch_spread=0.25, tilt_spread=0.04, neighbours=0, lone=0.8)
CHARACTER = replace(SIGN, tilt_spread=0.02, stretch_spread=0.2, perspective=0, neighbours=0, lone=0)


@dataclass(frozen=True)
class Rendered:
    """A kind of example that is made from rendered lines."""

    lines: str  # their kind in the bank
    framing: Framing
    surface: Callable[[Surfaces, np.ndarray, Random], np.ndarray]


RENDERED = {
    "print": Rendered("print", TYPE, Surfaces.printed),
    "letterpress": Rendered("print", TYPE, Surfaces.letterpress),
    "newsprint": Rendered("print", replace(TYPE, neighbours=0.9, lone=0.03), Surfaces.newsprint),
    "dots": Rendered("dots", TYPE, Surfaces.printed),
    "numbers": Rendered("numbers", replace(TYPE, lone=0.6), Surfaces.printed),
    "formula": Rendered("formula", replace(TYPE, lone=0), Surfaces.printed),
    "running hand": Rendered("running hand", PEN, Surfaces.manuscript),
    "book hand": Rendered("book hand", replace(PEN, bend=0.35, lone=0.05), Surfaces.manuscript),
    "palm leaf": Rendered("palm leaf", replace(PEN, neighbours=0.9, lone=0), Surfaces.palm_leaf),
    "tablet": Rendered("running hand", replace(PEN, neighbours=0, lone=0.4), Surfaces.tablet),
    "written word": Rendered("running hand", WORD, Surfaces.manuscript),
    "blurred": Rendered("print", TYPE, Surfaces.blurred),
    "character": Rendered("character", CHARACTER, Surfaces.tablet),
    "sign": Rendered("sign", SIGN, Surfaces.sign),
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
# The scout reads print, and needs just enough of the rest to know it by.
SCOUT_MIX = MIX | {"print": 70, "letterpress": 25, "newsprint": 8, "character": 0}
FLIPPED_SHARE = 0.09  # of the windows, which then have no script


class Examples:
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
            for name, kind in RENDERED.items()
            if kind.lines in bank
        }
        self._makers["no text"] = self._no_text

        trained_on = [each for each in real if not each.source.held_out]
        hands = [each for each in trained_on if each.source.handwritten]
        lopsided = [each for each in hands if each.source.script not in real_ink.SYMMETRIC]
        for name, lines, make, latin_weight in (
            ("real", trained_on, self._real, 1),
            ("real, redrawn", hands, self._redrawn, 1.5),
            # As much Latin is shown mirrored as not, so that only its letters can tell.
            ("real, mirrored", lopsided, self._mirrored, 4),
        ):
            if lines:
                weights = [*accumulate(real_ink.balanced_weights(lines, latin_weight))]
                self._makers[name] = partial(_from_any, make, lines, weights)

    def batch(self, mix: Mapping[str, float], size: int, rng: Random) -> list[np.ndarray]:
        """Return standard windows, and then each kind of label."""
        examples = [self.example(mix, rng) for _ in range(size)]
        windows, *labels = (np.array(column) for column in zip(*examples, strict=True))
        return [standard_windows(windows), *labels]

    def example(self, mix: Mapping[str, float], rng: Random) -> Example:
        name = rng.choices([*self._makers], [mix.get(name, 0) for name in self._makers])[0]
        return self._makers[name](rng)

    def _rendered(self, name: str, rng: Random) -> Example:
        kind = RENDERED[name]
        line = rng.choice(self._bank[kind.lines])
        framing = kind.framing
        if line.script == "Armn" and not line.handwritten:  # its usual type is slanted
            framing = replace(framing, italic=0.35)
        ink = cut(line, framing, rng)
        window = kind.surface(self._surfaces, ink.pixels, rng)
        # One character says little about which way is up.
        example = _labelled(window, ink, line, rng, may_flip=name != "character")
        # A sign may be painted by hand.
        return example._replace(handwritten=IGNORE) if name == "sign" else example

    def _real(self, real: RealLine, rng: Random) -> Example:
        if rng.random() < 0.55:
            found = cut(real.line, SCAN, rng, real.gray)
            window = rescanned(found.pixels, rng)
        else:  # on other paper, which is then no sign of its script
            found = cut(real.line, SCAN, rng)
            surface = self._surfaces.manuscript if real.line.handwritten else self._surfaces.printed
            window = surface(found.pixels, rng)
        if real.source.name in PARTLY_FRAKTUR:
            found = found._replace(scripts=[s.replace("Latn", ANY_LATIN) for s in found.scripts])
        example = _labelled(window, found, real.line, rng, may_flip=real.line.script != ILLEGIBLE)
        return example._replace(handwritten=IGNORE) if real.source.handwritten is None else example

    def _redrawn(self, real: RealLine, rng: Random) -> Example:
        line = real_ink.redrawn(real_ink.excerpt(real, rng).line, rng)
        ink = cut(line, SCAN, rng)
        surface = self._surfaces.tablet if rng.random() < 0.4 else self._surfaces.manuscript
        return _labelled(surface(ink.pixels, rng), ink, line, rng)

    def _mirrored(self, real: RealLine, rng: Random) -> Example:
        return self._real(real_ink.mirrored(real_ink.excerpt(real, rng), rng), rng)

    def _no_text(self, rng: Random) -> Example:
        kind = "running hand" if "running hand" in self._bank and rng.random() < 0.3 else "print"
        text = cut(rng.choice(self._bank[kind]), TYPE, rng).pixels
        return Example(nontext(self._surfaces, text, rng), [LABELS[NO_TEXT]] * FRAMES)


def _from_any(
    make: Callable[[RealLine, Random], Example],
    lines: Sequence[RealLine],
    cumulative_weights: Sequence[float],
    rng: Random,
) -> Example:
    return make(rng.choices(lines, cum_weights=cumulative_weights)[0], rng)


def _labelled(
    window: np.ndarray, found: Cut, line: SetLine, rng: Random, may_flip: bool = True
) -> Example:
    frames = [LABELS[script] for script in found.scripts]
    if set(found.scripts) == {NO_TEXT}:
        return Example(window, frames)
    orientation = Orientation.COLUMN if line.column else Orientation.UPRIGHT
    has_orientation = line.script not in (UNKNOWN, ILLEGIBLE)
    if may_flip and has_orientation and rng.random() < FLIPPED_SHARE:
        return Example(
            window=cv2.flip(window, -1),
            frames=[IGNORE] * FRAMES,
            orientation=(orientation + 2) % len(Orientation),
            handwritten=int(line.handwritten),
        )
    written = set(found.scripts) - {NO_TEXT, NO_SCRIPT}
    if len(written) > 1:
        written -= {"Hani"}
    return Example(
        window=window,
        frames=frames,
        whole=LABELS[written.pop()] if len(written) == 1 else IGNORE,
        orientation=orientation if has_orientation else IGNORE,
        handwritten=int(line.handwritten),
        letters=found.letters,
    )
