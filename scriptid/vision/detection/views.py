"""Show the detector a page, at some scale and angle, and read lines from what it draws."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from scriptid.vision.detection.maps import CELL, PAGE_MULTIPLE, USUAL_HEIGHT, Map, whitened
from scriptid.vision.detection.tracing import trace
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.spans import quantile

Network = Callable[[np.ndarray], np.ndarray]

LEAST_TEXT = 6  # cells
DOWN_SHARE = 0.04  # of the text that must run down the page to get a pass of its own
SOFTNESS = 0.55  # pixels of blur, or it takes crisp and even lines for hatching
TILE, TILE_MARGIN = 2560, 160  # pixels. The margin is about as far as the network sees


@dataclass(frozen=True)
class View:
    network: Network
    pixels: np.ndarray
    to_page: np.ndarray  # an affine matrix

    @classmethod
    def of(cls, network: Network, page: Pyramid, scale: float, skew: float = 0) -> "View":
        """Return the whole page at `scale`, turned back by `skew` degrees clockwise."""
        page.need(0.8 * scale)
        pixels = page.resized(scale)
        size = np.array(pixels.shape[::-1])
        back = np.eye(2, 3)
        if skew:
            turn = cv2.getRotationMatrix2D((0, 0), skew, 1)
            canvas = np.ceil(abs(turn[:, :2]) @ size)
            turn[:, 2] = canvas / 2 - turn[:, :2] @ size / 2
            back = np.asarray(cv2.invertAffineTransform(turn))
            turn[:, 2] += turn[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixels' middles
            pixels = cv2.warpAffine(pixels, turn, canvas.astype(int), borderValue=[_ground(pixels)])
        return cls(network, pixels, back * (page.size / size)[:, None])

    @cached_property
    def maps(self) -> np.ndarray:
        rows, columns = self.pixels.shape
        padding = (0, -rows % PAGE_MULTIPLE, 0, -columns % PAGE_MULTIPLE)
        ground = [_ground(self.pixels)]
        padded = cv2.copyMakeBorder(self.pixels, *padding, cv2.BORDER_CONSTANT, value=ground)
        soft = cv2.GaussianBlur(padded, (3, 3), SOFTNESS)
        return self.detect(whitened(soft))[:, : -(-rows // CELL), : -(-columns // CELL)]

    def detect(self, page: np.ndarray) -> np.ndarray:
        """Run the network. A large page goes in tiles, so that memory does not grow with it."""
        if page.size <= TILE**2:
            return self.network(page[None, None])[0]
        maps = np.empty((len(Map), page.shape[0] // CELL, page.shape[1] // CELL), np.float32)
        side = TILE // CELL
        for y, x in product(*(range(0, length, TILE) for length in page.shape)):
            top, left = max(y - TILE_MARGIN, 0), max(x - TILE_MARGIN, 0)
            tile = page[top : y + TILE + TILE_MARGIN, left : x + TILE + TILE_MARGIN]
            found = self.network(np.ascontiguousarray(tile)[None, None])[0]
            found = found[:, (y - top) // CELL :, (x - left) // CELL :]
            maps[:, y // CELL :, x // CELL :][:, :side, :side] = found[:, :side, :side]
        return maps

    @cached_property
    def text(self) -> np.ndarray:
        """Which cells lie inside a line."""
        return np.maximum(self.maps[Map.ACROSS], self.maps[Map.DOWN]) > 0

    @cached_property
    def text_height(self) -> float | None:
        """The height of the smaller body text in this view's pixels, or None without text."""
        heights = self.maps[Map.HEIGHT][self.text]
        if len(heights) < LEAST_TEXT:
            return None
        third = len(heights) // 3
        return USUAL_HEIGHT * float(np.exp(np.partition(heights, third)[third]))

    def lines(self) -> list[Line]:
        across, down = (np.count_nonzero(self.maps[m] > 0) for m in (Map.ACROSS, Map.DOWN))
        if down < max(DOWN_SHARE * across, LEAST_TEXT):
            return trace(self.maps, self.to_page)
        # The detector draws cores only across, so columns are found in the mirrored page.
        mirrored = View(self.network, cv2.transpose(self.pixels), self.to_page[:, [1, 0, 2]])
        votes = self._across_minus_down() - mirrored._across_minus_down().T
        side = int((self.text_height or 0) * 1.5) | 1  # a block runs one way throughout
        runs_across = cv2.blur(votes, (side, side)) > 0
        columns = trace(mirrored.maps, mirrored.to_page, ~runs_across.T)
        return trace(self.maps, self.to_page, runs_across) + columns

    def _across_minus_down(self) -> np.ndarray:
        """Return how much more each cell looks like text across than like text down."""
        return np.tanh(self.maps[Map.ACROSS] / 2) - np.tanh(self.maps[Map.DOWN] / 2)


def _ground(pixels: np.ndarray) -> float:
    return quantile(pixels[-1:, ::4], 0.5) / 2 + quantile(pixels[::4, -1:], 0.5) / 2
