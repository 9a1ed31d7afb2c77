"""The classifier's examples: windows cut from rendered and real lines, worn and labelled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, SCRIPTS, UNKNOWN
from scriptid.training.networks import nontext
from scriptid.training.networks.line_bank import STYLES
from scriptid.training.networks.nontext import SHAPE
from scriptid.training.networks.scanned_lines import GOTHIC, MIXED, ScannedLine
from scriptid.training.synthesis.degradation import camera, letterpress, paper, press, signboard
from scriptid.training.synthesis.handwriting import thin
from scriptid.training.synthesis.noise import between, field, grid
from scriptid.training.synthesis.photographs import any_view
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.typeset import LINE_HEIGHT, SetLine, paste
from scriptid.vision.inputs import (
    FRAME_WIDTH,
    FRAMES,
    INK_HEIGHT,
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
    Orientation,
    standard_windows,
)

CLASSES = (*SCRIPTS, NO_SCRIPT, UNKNOWN, NO_TEXT)
LABELS = {code: n for n, code in enumerate((*CLASSES, "Hani"))}  # the last is of either form
IGNORE = -100
# The weight of each kind of example. "scarce" is real lines other than Latin hands, "pen" is real
# hands redrawn as plain strokes, and "worn" is old letterpress.
MIX = {"print": 30, "worn": 10, "hand": 23, "cursive": 3, "sign": 10, "character": 3, "nontext": 8}
MIX |= {"scanned": 6, "scarce": 6, "pen": 2}
MIX |= {"numbers": 2, "formula": 1, "dots": 1, "matrix": 2, "tangut": 1}
# The scout only confirms print, and needs just enough of the rest to know it by.
SCOUT_MIX = MIX | {"print": 110, "hand": 10, "sign": 2, "character": 0, "cursive": 0, "pen": 0}
MOST_SCANNED = 1200  # lines of one script and kind that count, or all real ink would look Latin
FLIPPED_SHARE = 0.12
SMALLEST = 10  # pixels, of a line as it was scanned


class Example(NamedTuple):
    """A label that does not apply is `IGNORE`."""

    window: np.ndarray
    frames: list[int]  # the class of each
    whole: int = IGNORE  # the class of them all
    orientation: int = IGNORE
    handwritten: int = IGNORE


class Examples:
    def __init__(
        self,
        rendered: Mapping[str, Sequence[SetLine]],
        scanned: Sequence[ScannedLine] = (),
        papers: Sequence[np.ndarray] = (),
        photographs: Sequence[np.ndarray] = (),
    ) -> None:
        self._rendered, self._papers, self._photographs = rendered, papers, photographs
        self._scanned = [each for each in scanned if not each.held_out]
        groups = [(each.line.script, each.line.handwritten) for each in self._scanned]
        sizes = Counter(groups)
        shares = {group: min(size, MOST_SCANNED) ** 0.5 / size for group, size in sizes.items()}
        self._weights = {
            "scanned": [*accumulate(shares[g] for g in groups)],
            "scarce": [*accumulate(shares[g] * (g != ("Latn", True)) for g in groups)],
            "pen": [*accumulate(g[1] * (1 if g[0] == "Latn" else 3) for g in groups)],
        }
        self._kinds = [*rendered, "nontext", "worn"]
        self._kinds += ["scanned", "scarce", "pen"] if self._scanned else []

    def batch(self, mix: Mapping[str, int], size: int, rng: Random) -> list[np.ndarray]:
        """Return standard windows, and then each kind of label."""
        examples = [self.example(mix, rng) for _ in range(size)]
        windows, *labels = (np.array(column) for column in zip(*examples, strict=True))
        return [standard_windows(windows), *labels]

    def example(self, mix: Mapping[str, int], rng: Random) -> Example:
        kind = rng.choices(self._kinds, [mix.get(kind, 0) for kind in self._kinds])[0]
        if kind == "nontext":
            return Example(self._nontext(rng), [LABELS[NO_TEXT]] * FRAMES)
        if kind in self._weights:
            scanned = rng.choices(self._scanned, cum_weights=self._weights[kind])[0]
            return self._from_scan(scanned, rng, kind == "pen")
        line = rng.choice(self._rendered["print" if kind == "worn" else kind])
        ink, labels = _cut(line, rng, STYLES.get(kind, kind))
        if kind == "character" or (kind == "hand" and rng.random() < 0.05):
            window = 255 - ink  # as pen strokes are drawn
        elif kind == "sign":
            window = self._photographed(ink, labels, rng)
        elif kind == "worn":
            window = self._on_paper(letterpress(ink, rng), line, rng, overprinted=0.25)
        else:
            window = self._on_paper(ink, line, rng)
        # A sign may be painted by hand, and one character says little about which way is up.
        example = _labelled(window, labels, line, kind != "character" and rng.random())
        return example._replace(handwritten=IGNORE) if kind == "sign" else example

    def _from_scan(self, scanned: ScannedLine, rng: Random, as_pen: bool) -> Example:
        line = scanned.line
        if as_pen:
            ink, labels = _cut(line, rng, "scanned")
            large = thin(cv2.resize(ink, None, None, 2, 2)) * np.uint8(255)
            large = cv2.dilate(large, np.ones((rng.randint(2, 4),) * 2, np.uint8))
            window = 255 - cv2.resize(large, SHAPE[::-1], interpolation=cv2.INTER_AREA)
        elif rng.random() < 0.5:
            white = int(np.median(scanned.gray[::3, ::3])) + 1
            dark, labels = _cut(line, rng, "scanned", 255 - scanned.gray, 256 - white)
            light = (1 - dark / np.float32(255)) ** between(rng, 0.6, 2.2)
            window = camera(light, rng, 0.6 * INK_HEIGHT, lowest=0.8 * SMALLEST)
        else:  # on other paper, which is then no sign of its script
            ink, labels = _cut(line, rng, "scanned")
            if line.handwritten and rng.random() < 0.2:
                ink = cv2.GaussianBlur(thin(ink) * np.uint8(255), (3, 3), rng.uniform(0.4, 1))
                ink = cv2.convertScaleAbs(ink, alpha=rng.uniform(1.5, 3))
            window = self._on_paper(ink, line, rng)
        example = _labelled(window, labels, line, rng.random())
        if scanned.source in GOTHIC:
            return example._replace(frames=[IGNORE] * FRAMES, whole=IGNORE)
        return example._replace(handwritten=IGNORE) if scanned.source in MIXED else example

    def _on_paper(
        self, ink: np.ndarray, line: SetLine, rng: Random, overprinted: float = 0.05
    ) -> np.ndarray:
        if not line.handwritten and rng.random() < 0.06:  # born digital
            return camera(1 - ink / np.float32(255), rng, INK_HEIGHT, 1.3 * SMALLEST)
        cover = press(ink, rng, INK_HEIGHT)
        if line.handwritten and rng.random() < 0.4:  # the pen runs dry, and the ink pools
            cover *= np.clip(0.85 + 0.2 * field(rng, SHAPE, rng.uniform(3, 9)), 0.35, 1)
        if rng.random() < (0.2 if line.handwritten or line.column else 0.06):
            row = rng.choice((1, 29, rng.randint(17, 30)))
            cover[row : row + rng.randint(1, 2)] += rng.uniform(0.15, 1)
        if rng.random() < overprinted:  # a stamp, a watermark or a reader's pencil
            cover += self._overprint(rng) * np.float32(rng.uniform(0.2, 0.7) / 255)
        cover = np.minimum(cover, 1)
        if rng.random() < 0.04:
            return self._faint(cover, rng)
        back = (
            np.roll(ink[:, ::-1], rng.randrange(WINDOW_HEIGHT), 0) if rng.random() < 0.2 else None
        )
        light = paper(cover, rng, INK_HEIGHT, back)
        if self._papers and rng.random() < 0.3:
            light *= (real := rng.choice(self._papers)) / np.float32(real.max())
        if line.handwritten:  # its thin strokes bear less, and wear must not come to mean a hand
            return camera(light, rng, 0.7 * INK_HEIGHT, SMALLEST, bitonal=0.04)
        return camera(light, rng, INK_HEIGHT, SMALLEST, bitonal=0.1)

    def _overprint(self, rng: Random) -> np.ndarray:
        ink = rng.choice(self._rendered["print"]).ink
        turn = cv2.getRotationMatrix2D((60, 20), rng.uniform(-60, 60), between(rng, 0.8, 3))
        return cv2.warpAffine(ink, turn, SHAPE[::-1])

    def _faint(self, cover: np.ndarray, rng: Random) -> np.ndarray:
        """Faded text and show-through look alike, except that show-through is mirrored."""
        soft = cv2.GaussianBlur(cover, (0, 0), between(rng, 0.4, 1.3))
        light = 1 - soft * np.float32(between(rng, 0.06, 0.42))
        if self._papers and rng.random() < 0.3:
            light *= rng.choice(self._papers) / np.float32(255)
        light += between(rng, 0.001, 0.012) * field(rng, SHAPE)
        return cv2.convertScaleAbs(light, alpha=rng.uniform(170, 250))

    def _photographed(self, ink: np.ndarray, labels: list[str], rng: Random) -> np.ndarray:
        is_cluttered = self._photographs and rng.random() < 0.4
        ground = any_view(self._photographs, rng, SHAPE) if is_cluttered else None
        window = camera(signboard(ink, rng, ground), rng, 0.75 * INK_HEIGHT, SMALLEST)
        if labels[-1] == NO_TEXT and ink.any() and rng.random() < 0.5:  # the image ends there
            end = min(np.flatnonzero(ink.any(axis=0))[-1] + rng.randint(0, 8), WINDOW_WIDTH - 1)
            window[:, end:] = window[:, end, None]
        return window

    def _nontext(self, rng: Random) -> np.ndarray:
        kinds = ("show-through", "photograph", "paper", "picture", "border", "staff", "bars")
        real = 4 * bool(self._photographs), 0.7 * bool(self._papers)
        kind = rng.choices(kinds, (5, *real, 3, 2, 1.5, 1))[0]
        text = _cut(rng.choice(self._rendered[rng.choice(("print", "print", "hand"))]), rng, "")[0]
        if kind == "show-through":
            return self._faint(cv2.flip(text, rng.choice((0, 1, 1))) / np.float32(255), rng)
        if kind == "paper":
            return rng.choice(self._papers)
        zoom = between(rng, 0.5, 2.5)
        shape = int(WINDOW_HEIGHT / zoom), int(WINDOW_WIDTH / zoom)
        if kind == "photograph":
            whole = any_view(self._photographs, rng, (rng.choice((1, 3, 6)) * WINDOW_HEIGHT, 192))
            light = whole[rng.randint(0, len(whole) - WINDOW_HEIGHT) :][
                :WINDOW_HEIGHT, :WINDOW_WIDTH
            ]
            return camera(light, rng, INK_HEIGHT, SMALLEST, bitonal=0.15)
        if kind == "picture":
            cover = cv2.resize(picture(rng, shape), SHAPE[::-1]) / np.float32(255)
        elif kind == "border":
            cover = press(nontext.border(text, rng), rng, INK_HEIGHT)
        else:
            cover = (nontext.staff if kind == "staff" else nontext.bars)(rng) / np.float32(255)
        return camera(paper(cover, rng, INK_HEIGHT, None), rng, INK_HEIGHT, SMALLEST, bitonal=0.1)


def _labelled(window: np.ndarray, labels: list[str], line: SetLine, luck: float) -> Example:
    """`luck` decides whether to flip it, and then it has no script."""
    if set(labels) == {NO_TEXT}:
        return Example(window, [LABELS[NO_TEXT]] * FRAMES)
    orientation = Orientation.COLUMN if line.column else Orientation.UPRIGHT
    written = set(labels) - {NO_TEXT, NO_SCRIPT}
    written -= {"Hani"} if len(written) > 1 else set()
    frames = [LABELS[label] for label in labels]
    whole = LABELS[min(written)] if len(written) == 1 else IGNORE
    if luck > 1 - FLIPPED_SHARE:
        window, orientation = cv2.flip(window, -1), Orientation((orientation + 2) % 4)
        frames, whole = [IGNORE] * FRAMES, IGNORE
    known = IGNORE if line.script == UNKNOWN else orientation
    return Example(window, frames, whole, known, int(line.handwritten))


def _cut(
    line: SetLine, rng: Random, kind: str, pixels: np.ndarray | None = None, ground: int = 0
) -> tuple[np.ndarray, list[str]]:
    """Return a window's ink, placed as loosely as the detector finds lines, and its labels.

    Other `pixels` of the same line, on a `ground` of their own, are cut in place of its ink.
    """
    ink, spans, height = line.ink if pixels is None else pixels, line.spans, line.bottom - line.top
    is_lone = rng.random() < {"sign": 0.5, "hand": 0.25, "numbers": 0.6}.get(kind, 0.15)
    if is_lone:  # a line of one word
        left, right, script = rng.choice(spans)
        if kind == "scanned" and right > 200:
            right = (left := rng.randrange(right - 190)) + rng.randint(70, 190)
        ink, spans = ink[:, left:right], ((0, right - left, script),)
    is_free = kind in ("sign", "character")
    loose = 0.17 if is_free or (kind in ("hand", "scanned") and line.handwritten) else 0.12
    size = np.exp(rng.gauss(0.06 if is_free else -loose / 5, loose))
    step = max(height, (0.5 if is_free else 0.7) * LINE_HEIGHT) / INK_HEIGHT * size
    stride = step * np.exp(rng.gauss(0.05, 0.27) if kind == "sign" else rng.gauss(0, 1.2 * loose))
    spare = ink.shape[1] - WINDOW_WIDTH * stride
    start = rng.uniform(-12, max(spare, 0) + 8 * (spare > 0))
    sheet = np.full((len(ink) + 2 * LINE_HEIGHT, ink.shape[1]), ground, np.uint8)
    sheet[LINE_HEIGHT:-LINE_HEIGHT] = ink
    if rng.random() < {"sign": 0.2, "character": 0, "scanned": 0}.get(kind, 0.6):
        pitch = round(height * rng.uniform(0.75 if line.handwritten else 0.9, 1.25 + is_free / 4))
        for shift in (-pitch, pitch):  # its neighbours reach in
            paste(sheet, np.roll(ink, rng.randrange(400), 1), 0, LINE_HEIGHT + shift)
    x, y = grid(SHAPE)
    y = y - WINDOW_HEIGHT / 2 + rng.gauss(0, 12 * loose)
    leans = 0.4 if line.script == "Armn" else 0.12  # Armenian's usual type is slanted
    slant = rng.gauss(0, 0.04 + is_free / 12) + rng.uniform(0.1, 0.4) * (rng.random() < leans)
    bend = rng.uniform(0.1, 0.8) if line.handwritten else rng.choice((0.05, 0.15, 0.35))
    grain, along = rng.uniform(8, 18), x - min(WINDOW_WIDTH, ink.shape[1] / stride) / 2
    tilt = rng.gauss(0, loose / (3.5 if kind == "sign" else 9)) * along
    depth = 1 + along * rng.gauss(0, 0.002) if kind == "sign" else 1  # perspective
    from_x = start + stride * (x + slant * y + bend * field(rng, SHAPE, grain))
    from_y = step * (y * depth + tilt + bend * field(rng, SHAPE, grain))
    from_y += LINE_HEIGHT + (line.top + line.bottom) / 2
    maps = from_x.astype(np.float32), from_y.astype(np.float32)
    soft = cv2.GaussianBlur(sheet, (3, 3), 0.4 * step)
    window = cv2.remap(soft, maps[0], maps[1], cv2.INTER_LINEAR, borderValue=[ground])
    labels = []
    for middle in (start + stride * FRAME_WIDTH * (np.arange(FRAMES) + 0.5)).tolist():
        gap, script = min((max(left - middle, middle - right), s) for left, right, s in spans)
        inside = spans[0][0] < middle < spans[-1][1]
        labels.append(script if gap < stride * 4 or inside else NO_TEXT)
    gain = 255 / max(window.max(), 100) if pixels is None else 1
    return cv2.convertScaleAbs(window, alpha=gain), labels
