"""Turn a window of clean ink into a scan of paper, a palm leaf, a newspaper or a sign."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.training.examples.cutting import SHAPE
from scriptid.training.synthesis import supports
from scriptid.training.synthesis.degradation import camera, letterpress, press
from scriptid.training.synthesis.noise import between, field
from scriptid.training.synthesis.photographs import any_view
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.inputs import INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH

SMALLEST = 11  # pixels, of a line as it was scanned
NEWSPRINT_HEIGHTS = (6.5, 13)
BLURRED_HEIGHTS = (3.5, 6.5)


@dataclass(frozen=True)
class Surfaces:
    """Each method takes a window of ink, and returns it as gray pixels."""

    papers: Sequence[np.ndarray]  # windows of real, bare paper
    photographs: Sequence[np.ndarray]
    stamps: Sequence[SetLine]  # lines to print across others

    def printed(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        if rng.random() < 0.08:  # born digital
            return camera(1 - _cover(ink), rng, INK_HEIGHT, least_height=1.3 * SMALLEST)
        cover = self._marked(press(ink, rng, INK_HEIGHT), rng, ruled=0.07, stamped=0.05)
        if rng.random() < 0.025:
            return self.faint(cover, rng)
        return camera(
            self._on_paper(cover, ink, rng),
            rng,
            INK_HEIGHT,
            least_height=SMALLEST,
            bitonal_share=0.12,
        )

    def letterpress(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        cover = press(letterpress(ink, rng), rng, INK_HEIGHT)
        cover = self._marked(cover, rng, ruled=0.07, stamped=0.15)
        return camera(
            self._on_paper(cover, ink, rng),
            rng,
            INK_HEIGHT,
            least_height=SMALLEST,
            bitonal_share=0.15,
        )

    def newsprint(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Small type, scanned with too few pixels."""
        return _scanned_coarsely(ink, between(rng, *NEWSPRINT_HEIGHTS), rng)

    def blurred(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Type that can hardly be read, or not at all, and is still writing."""
        return _scanned_coarsely(ink, between(rng, *BLURRED_HEIGHTS), rng)

    def manuscript(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        cover = press(ink, rng, INK_HEIGHT) if rng.random() < 0.4 else _cover(ink)
        if rng.random() < 0.55:  # the pen runs dry, and the ink pools
            cover *= np.clip(0.85 + 0.2 * field(rng, SHAPE, rng.uniform(3, 12)), 0.35, 1)
        cover = self._marked(cover, rng, ruled=0.18, stamped=0.02)
        support = rng.random()
        if support < 0.02:
            return self.faint(cover, rng)
        if support < 0.08:
            light = supports.papyrus(cover, rng, INK_HEIGHT)
        elif support < 0.11:
            light = supports.palm_leaf(cover, rng, INK_HEIGHT)
        else:
            light = self._on_paper(cover, ink, rng)
        return _scanned_gently(light, rng)

    def palm_leaf(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        return _scanned_gently(supports.palm_leaf(_cover(ink), rng, INK_HEIGHT), rng)

    def tablet(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Black on white, as pen strokes are drawn."""
        return 255 - ink

    def sign(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        is_cluttered = self.photographs and rng.random() < 0.3
        ground = any_view(self.photographs, rng, SHAPE) if is_cluttered else None
        window = camera(
            supports.signboard(ink, rng, ground), rng, 0.75 * INK_HEIGHT, least_height=SMALLEST
        )
        inked = np.flatnonzero(ink.any(axis=0))
        if len(inked) and rng.random() < 0.6:  # a close crop, which ends with its word
            end = inked[-1] + rng.randint(0, 8)
            if end < WINDOW_WIDTH - 1:
                window[:, end:] = window[:, end, None]
        return window

    def faint(self, cover: np.ndarray, rng: Random) -> np.ndarray:
        """Faded text and show-through look alike, except that show-through is mirrored."""
        soft = cv2.GaussianBlur(cover, (0, 0), between(rng, 0.4, 1.3))
        light = 1 - soft * np.float32(between(rng, 0.06, 0.36))
        if self.papers and rng.random() < 0.3:
            light *= rng.choice(self.papers) / np.float32(255)
        light += between(rng, 0.001, 0.012) * field(rng, SHAPE)
        return cv2.convertScaleAbs(light, alpha=rng.uniform(170, 250))

    def _marked(self, cover: np.ndarray, rng: Random, ruled: float, stamped: float) -> np.ndarray:
        """Add a rule, and a stamp or a watermark, each with the given probability."""
        if rng.random() < ruled:
            row = rng.choice((1, 29, rng.randint(17, 30)))
            cover[row : row + rng.randint(1, 2)] += rng.uniform(0.15, 0.9)
        if rng.random() < stamped:
            turn = cv2.getRotationMatrix2D((60, 20), rng.uniform(-60, 60), between(rng, 0.8, 4))
            stamp = cv2.warpAffine(rng.choice(self.stamps).ink, turn, SHAPE[::-1])
            cover += _cover(stamp) * np.float32(rng.uniform(0.15, 0.6))
        return np.minimum(cover, 1)

    def _on_paper(self, cover: np.ndarray, ink: np.ndarray, rng: Random) -> np.ndarray:
        back = None
        if rng.random() < 0.2:
            back = np.roll(ink[:, ::-1], rng.randrange(WINDOW_HEIGHT), 0)
        light = supports.paper(cover, rng, INK_HEIGHT, back)
        if self.papers and rng.random() < 0.35:
            real = rng.choice(self.papers)
            light *= real / np.float32(real.max())
        return light


def rescanned(gray: np.ndarray, rng: Random) -> np.ndarray:
    """Return a window of a real scan as another scanner might have made it."""
    light = _cover(gray) / np.float32(max(np.median(gray[::3, ::3]), 40) / 255)
    light = np.minimum(light, 1.15) ** np.float32(between(rng, 0.6, 2.2))
    return _scanned_gently(light * np.float32(rng.uniform(0.5, 0.87)), rng)


def _scanned_coarsely(ink: np.ndarray, height: float, rng: Random) -> np.ndarray:
    """Return print that was scanned with its lines `height` pixels high, and enlarged again."""
    light = supports.paper(press(ink, rng, INK_HEIGHT), rng, INK_HEIGHT, None)
    scale = height / INK_HEIGHT
    light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.1, 0.45) / scale)
    small = cv2.resize(light, None, None, scale, scale, cv2.INTER_AREA)
    small += between(rng, 0.002, 0.02) * field(rng, small.shape)
    gray = cv2.convertScaleAbs(np.maximum(small, 0), alpha=255)
    if rng.random() < 0.6:
        quality = (cv2.IMWRITE_JPEG_QUALITY, rng.randint(45, 90))
        gray = np.asarray(cv2.imdecode(cv2.imencode(".jpg", gray, quality)[1], 0))
    return cv2.resize(gray, SHAPE[::-1])


def _scanned_gently(light: np.ndarray, rng: Random) -> np.ndarray:
    """A pen's thin strokes bear less than type, and wear must not come to mean a hand."""
    return camera(light, rng, 0.65 * INK_HEIGHT, least_height=0.8 * SMALLEST, bitonal_share=0.05)


def _cover(ink: np.ndarray) -> np.ndarray:
    return ink * np.float32(1 / 255)
