"""Follows one line of text through a video, by its strokes, whatever moves behind them."""

import cv2
import numpy as np

from scriptid.records import Box

LINE_HEIGHT = 24  # pixels, at which lines are compared
DRIFT = 16  # pixels at that size, which a line may move between frames, as in a hand-held shot
STROKE = np.ones((7, 7), np.uint8)  # wider than a stroke at that size
OUTLINED = 0.6  # light letters may stand out from their ground this much less than their outline
FILL = 0.8  # of the strongest strokes. The picture that shows between two outlines is weaker
# The share of a letter's strokes whose loss makes another line. A moving line also deforms.
LOST_STILL, LOST_MOVING = 0.2, 0.9


class TrackedLine:
    def __init__(self, pixels: np.ndarray, box: Box) -> None:
        x, y, width, height = box
        thickness, self.length = sorted((width, height))
        # The detector may stop short of a narrow last letter, which may be all that changes.
        slack = thickness // 3 if width > height else 0
        self.box = x - slack, y, width + 2 * slack, height
        self._zoom = LINE_HEIGHT / thickness
        self._has_moved = False
        darkest, ground, lightest = np.quantile(self._cut(pixels, margin=2), (0.03, 0.5, 0.97))
        is_light = lightest - ground > OUTLINED * (ground - darkest)
        self._filter = cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT
        self._template = self._strokes(pixels, margin=0)
        self._strongest = max(float(np.quantile(self._template, 0.97)), 8)
        self._ink = self._template > FILL * self._strongest

    def follow(self, pixels: np.ndarray) -> bool:
        """Say whether the line is in this picture too, and move its box to where it now is."""
        if box := self.find(pixels):
            self._has_moved |= box != self.box
            self.box = box
        return box is not None

    def find(self, pixels: np.ndarray) -> Box | None:
        """Return the line's box in another picture, or None if it is not there."""
        if self._lost(self._strokes(pixels, margin=0)) < LOST_STILL:
            return self.box
        around = self._strokes(pixels, margin=DRIFT)
        *_, (left, top) = cv2.minMaxLoc(cv2.matchTemplate(around, self._template, cv2.TM_CCOEFF))
        across, down = (round((place - DRIFT) / self._zoom) for place in (left, top))
        most_lost = LOST_MOVING if self._has_moved or across or down else LOST_STILL
        rows, columns = self._ink.shape
        if self._lost(around[top : top + rows, left : left + columns]) >= most_lost:
            return None
        x, y, width, height = self.box
        return x + across, y + down, width, height

    def _cut(self, pixels: np.ndarray, margin: int) -> np.ndarray:
        """Return the line's box at `LINE_HEIGHT`, with `margin` pixels around it."""
        x, y, width, height = self.box
        size = [round(side * self._zoom) + 2 * margin for side in (width, height)]
        source_size = [max(round(side / self._zoom), 1) for side in size]
        middle = x + (width - 1) / 2, y + (height - 1) / 2
        source = cv2.getRectSubPix(pixels, source_size, middle)
        return cv2.resize(source, size, interpolation=cv2.INTER_AREA)

    def _strokes(self, pixels: np.ndarray, margin: int) -> np.ndarray:
        """Return how far each pixel of the box stands out as part of a thin stroke."""
        return cv2.morphologyEx(self._cut(pixels, margin), self._filter, STROKE)

    def _lost(self, strokes: np.ndarray) -> float:
        """Return the largest share of its strokes that any letter's worth of the line has lost."""
        lost = (self._ink & (strokes < self._strongest / 4)).astype(np.float32)
        worst = cv2.blur(lost, (LINE_HEIGHT * 2 // 3, LINE_HEIGHT)).max()
        return float(worst / max(self._ink.mean(), 0.01))
