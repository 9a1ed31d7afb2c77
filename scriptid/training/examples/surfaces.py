"""Turn a window of clean ink into a scan of paper, a palm leaf, a newspaper or a sign.

Ink is bytes, in which 0 is paper. Coverage is the share of each pixel that ink covers, from 0 to 1.
Brightness runs from 0 for black to 1 for white.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.training.examples.cutting import WINDOW_SHAPE
from scriptid.training.synthesis import supports
from scriptid.training.synthesis.degradation import (
    as_gray,
    camera,
    letterpress,
    press,
    with_jpeg_artefacts,
)
from scriptid.training.synthesis.ink import coverage_of
from scriptid.training.synthesis.noise import between, field
from scriptid.training.synthesis.photographs import any_view
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.inputs import INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH

# The heights, in pixels, at which lines are scanned before they are enlarged to fill a window
LEAST_SCANNED_HEIGHT = 11
NEWSPRINT_HEIGHTS = (6.5, 13)
BLURRED_HEIGHTS = (3.5, 6.5)


@dataclass(frozen=True)
class Surfaces:
    """Each surface is a method that takes a window of ink, and returns it as gray pixels."""

    papers: Sequence[np.ndarray]  # windows of real, bare paper
    photographs: Sequence[np.ndarray]
    stamps: Sequence[SetLine]  # lines to print across others

    def printed(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Return the ink as a scan of ordinary print shows it."""
        if rng.random() < 0.08:  # born digital
            return camera(
                1 - coverage_of(ink), rng, INK_HEIGHT, least_height=1.3 * LEAST_SCANNED_HEIGHT
            )
        coverage = self._with_rule_or_stamp(
            press(ink, rng, INK_HEIGHT), rng, ruled_share=0.07, stamped_share=0.05
        )
        if rng.random() < 0.025:
            return self.faint(coverage, rng)
        return camera(
            self._on_paper(coverage, ink, rng),
            rng,
            INK_HEIGHT,
            least_height=LEAST_SCANNED_HEIGHT,
            bitonal_share=0.12,
        )

    def letterpress(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Return the ink as a scan of worn metal type shows it."""
        coverage = press(letterpress(ink, rng), rng, INK_HEIGHT)
        coverage = self._with_rule_or_stamp(coverage, rng, ruled_share=0.07, stamped_share=0.15)
        return camera(
            self._on_paper(coverage, ink, rng),
            rng,
            INK_HEIGHT,
            least_height=LEAST_SCANNED_HEIGHT,
            bitonal_share=0.15,
        )

    def newsprint(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Small type, scanned with too few pixels."""
        return _scanned_coarsely(ink, between(rng, *NEWSPRINT_HEIGHTS), rng)

    def blurred(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Type that can hardly be read, or not at all, and is still writing."""
        return _scanned_coarsely(ink, between(rng, *BLURRED_HEIGHTS), rng)

    def manuscript(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Return the ink as a scan of a manuscript shows it, on paper, papyrus or palm leaf."""
        coverage = press(ink, rng, INK_HEIGHT) if rng.random() < 0.4 else coverage_of(ink)
        if rng.random() < 0.55:  # the pen runs dry, and the ink pools
            coverage *= np.clip(0.85 + 0.2 * field(rng, WINDOW_SHAPE, rng.uniform(3, 12)), 0.35, 1)
        coverage = self._with_rule_or_stamp(coverage, rng, ruled_share=0.18, stamped_share=0.02)
        chance = rng.random()
        if chance < 0.02:
            return self.faint(coverage, rng)
        if chance < 0.08:
            brightness = supports.papyrus(coverage, rng, INK_HEIGHT)
        elif chance < 0.11:
            brightness = supports.palm_leaf(coverage, rng, INK_HEIGHT)
        else:
            brightness = self._on_paper(coverage, ink, rng)
        return _scanned_gently(brightness, rng)

    def palm_leaf(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        return _scanned_gently(supports.palm_leaf(coverage_of(ink), rng, INK_HEIGHT), rng)

    def tablet(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Pure black on white, as strokes that a graphics tablet recorded are drawn."""
        return 255 - ink

    def sign(self, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Return the ink as a photograph of a sign shows it."""
        is_cluttered = self.photographs and rng.random() < 0.3
        photograph = any_view(self.photographs, rng, WINDOW_SHAPE) if is_cluttered else None
        window = camera(
            supports.signboard(ink, rng, photograph),
            rng,
            0.75 * INK_HEIGHT,
            least_height=LEAST_SCANNED_HEIGHT,
        )
        inked_columns = np.flatnonzero(ink.any(axis=0))
        if len(inked_columns) and rng.random() < 0.6:
            # A close crop ends with its word, and its last column is repeated to fill the window.
            end = inked_columns[-1] + rng.randint(0, 8)
            if end < WINDOW_WIDTH - 1:
                window[:, end:] = window[:, end, None]
        return window

    def faint(self, coverage: np.ndarray, rng: Random) -> np.ndarray:
        """Return gray pixels of faded text, or of show-through if `coverage` is mirrored."""
        blurred = cv2.GaussianBlur(coverage, (0, 0), between(rng, 0.4, 1.3))
        brightness = 1 - blurred * np.float32(between(rng, 0.06, 0.36))
        if self.papers and rng.random() < 0.3:
            brightness *= rng.choice(self.papers) / np.float32(255)
        brightness += between(rng, 0.001, 0.012) * field(rng, WINDOW_SHAPE)
        return cv2.convertScaleAbs(brightness, alpha=rng.uniform(170, 250))

    def _with_rule_or_stamp(
        self, coverage: np.ndarray, rng: Random, ruled_share: float, stamped_share: float
    ) -> np.ndarray:
        """Add a rule, and a stamp or a watermark, each with the given probability."""
        if rng.random() < ruled_share:
            # Above the line, below it, or through its lower half
            row = rng.choice((1, 29, rng.randint(17, 30)))
            coverage[row : row + rng.randint(1, 2)] += rng.uniform(0.15, 0.9)
        if rng.random() < stamped_share:
            matrix = cv2.getRotationMatrix2D(
                (60, 20), angle=rng.uniform(-60, 60), scale=between(rng, 0.8, 4)
            )
            stamp = cv2.warpAffine(rng.choice(self.stamps).ink, matrix, WINDOW_SHAPE[::-1])
            coverage += coverage_of(stamp) * np.float32(rng.uniform(0.15, 0.6))
        return np.minimum(coverage, 1)

    def _on_paper(self, coverage: np.ndarray, ink: np.ndarray, rng: Random) -> np.ndarray:
        """Return brightness. The line's own `ink` may show through, as if from the other side."""
        verso_ink = None
        if rng.random() < 0.2:
            verso_ink = np.roll(np.fliplr(ink), rng.randrange(WINDOW_HEIGHT), axis=0)
        brightness = supports.paper(coverage, rng, INK_HEIGHT, verso_ink)
        if self.papers and rng.random() < 0.35:
            real_paper = rng.choice(self.papers)
            brightness *= real_paper / np.float32(real_paper.max())
        return brightness


def rescanned(gray: np.ndarray, rng: Random) -> np.ndarray:
    """Return a window of a real scan as another scanner might have made it."""
    paper_tone = max(np.median(gray[::3, ::3]), 40) / 255
    brightness = gray * np.float32(1 / 255) / np.float32(paper_tone)
    gamma = between(rng, 0.6, 2.2)
    brightness = np.minimum(brightness, 1.15) ** np.float32(gamma)
    return _scanned_gently(brightness * np.float32(rng.uniform(0.5, 0.87)), rng)


def _scanned_coarsely(ink: np.ndarray, height: float, rng: Random) -> np.ndarray:
    """Return print that was scanned with its lines `height` pixels high, and enlarged again."""
    brightness = supports.paper(press(ink, rng, INK_HEIGHT), rng, INK_HEIGHT)
    scale = height / INK_HEIGHT
    brightness = cv2.GaussianBlur(brightness, (0, 0), rng.uniform(0.1, 0.45) / scale)
    small = cv2.resize(brightness, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small += between(rng, 0.002, 0.02) * field(rng, small.shape)
    gray = as_gray(small)
    if rng.random() < 0.6:
        gray = with_jpeg_artefacts(gray, quality=rng.randint(45, 90))
    return cv2.resize(gray, WINDOW_SHAPE[::-1])


def _scanned_gently(brightness: np.ndarray, rng: Random) -> np.ndarray:
    """Return gray pixels, with less blur than print gets.

    A pen's thin strokes survive less of it, and the network must not take blur for handwriting.
    """
    return camera(
        brightness,
        rng,
        line_height=0.65 * INK_HEIGHT,  # understated, since the blur grows with it
        least_height=0.8 * LEAST_SCANNED_HEIGHT,
        bitonal_share=0.05,
    )
