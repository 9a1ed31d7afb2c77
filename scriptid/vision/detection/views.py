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

Network = Callable[[np.ndarray], np.ndarray]  # from a batch of pages to their maps

LEAST_TEXT = 6  # cells
DOWN_SHARE = 0.04  # of the text that must run down the page to get a pass of its own
TILE = 2560  # pixels
TILE_MARGIN = 160  # about as far as the network sees


@dataclass(frozen=True)
class View:
    """A picture of a page, and what the detector finds in it."""

    network: Network
    pixels: np.ndarray
    to_page: np.ndarray  # an affine matrix
    scale: float = 1
    skew: float = 0  # degrees clockwise by which the page was turned back

    @classmethod
    def of(cls, network: Network, page: Pyramid, scale: float, skew: float = 0) -> "View":
        page.need(0.8 * scale)
        pixels = page.resized(scale)
        shrinkage = page.size / pixels.shape[::-1]
        to_level = np.eye(2, 3)
        if skew:
            pixels, to_level = _turned(pixels, skew)
        return cls(network, pixels, to_level * shrinkage[:, None], scale, skew)

    def at_scale(self, page: Pyramid, scale: float) -> "View":
        return View.of(self.network, page, scale, self.skew)

    @cached_property
    def maps(self) -> np.ndarray:
        """The detector's logits, by `Map`, row and column of cells."""
        rows, columns = self.pixels.shape
        padding = (0, -rows % PAGE_MULTIPLE, 0, -columns % PAGE_MULTIPLE)
        ground = [_ground(self.pixels)]
        padded = cv2.copyMakeBorder(self.pixels, *padding, cv2.BORDER_CONSTANT, value=ground)
        cell_rows, cell_columns = np.ceil(np.divide(self.pixels.shape, CELL)).astype(int)
        return self.detect(whitened(padded))[:, :cell_rows, :cell_columns]

    def detect(self, page: np.ndarray) -> np.ndarray:
        """Run the network. A large page goes in tiles, so that memory does not grow with it."""
        if page.size <= TILE**2:
            return self.network(page[None, None])[0]
        maps = np.empty((len(Map), page.shape[0] // CELL, page.shape[1] // CELL), np.float32)
        side = TILE // CELL
        for y, x in product(*(range(0, length, TILE) for length in page.shape)):
            top = max(y - TILE_MARGIN, 0)
            left = max(x - TILE_MARGIN, 0)
            tile = page[top : y + TILE + TILE_MARGIN, left : x + TILE + TILE_MARGIN]
            found = self.network(np.ascontiguousarray(tile)[None, None])[0]
            without_margin = found[:, (y - top) // CELL :, (x - left) // CELL :][:, :side, :side]
            maps[:, y // CELL :, x // CELL :][:, :side, :side] = without_margin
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

    @cached_property
    def lines(self) -> list[Line]:
        """The lines that run across the view and those that run down it, in the page's pixels."""
        across = np.count_nonzero(self.maps[Map.ACROSS] > 0)
        down = np.count_nonzero(self.maps[Map.DOWN] > 0)
        if down < max(DOWN_SHARE * across, LEAST_TEXT):
            return trace(self.maps, self.to_page)
        # The detector draws cores only across, so columns are found with x and y exchanged.
        transposed = View(self.network, cv2.transpose(self.pixels), self.to_page[:, [1, 0, 2]])
        votes = self._across_minus_down() - transposed._across_minus_down().T
        # A block runs one way throughout, so the votes are pooled over six lines or so.
        side = 2 * int((self.text_height or 0) * 3 / CELL) + 1
        runs_across = cv2.blur(votes, (side, side)) > 0
        columns = trace(transposed.maps, transposed.to_page, ~runs_across.T)
        return trace(self.maps, self.to_page, runs_across) + columns

    def _across_minus_down(self) -> np.ndarray:
        """Return how much more each cell looks like text across than like text down."""
        return np.tanh(self.maps[Map.ACROSS] / 2) - np.tanh(self.maps[Map.DOWN] / 2)


def _turned(pixels: np.ndarray, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a picture turned anticlockwise on a larger canvas, and the matrix that undoes that."""
    size = np.array(pixels.shape[::-1])
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    canvas = np.ceil(abs(turn[:, :2]) @ size)
    turn[:, 2] = canvas / 2 - turn[:, :2] @ size / 2
    back = np.asarray(cv2.invertAffineTransform(turn))
    turn[:, 2] += turn[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from the middle of a pixel
    return cv2.warpAffine(pixels, turn, canvas.astype(int), borderValue=[_ground(pixels)]), back


def _ground(pixels: np.ndarray) -> float:
    """Return the usual tone along a picture's bottom and right edges, to pad it with."""
    return quantile(pixels[-1:, ::4], 0.5) / 2 + quantile(pixels[::4, -1:], 0.5) / 2
