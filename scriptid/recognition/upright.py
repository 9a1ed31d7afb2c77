"""Cuts a passage out of its page, turned and deskewed, and maps boxes in the cut back."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

import cv2
import numpy as np

from scriptid.recognition.passages import Passage
from scriptid.records import Region

HEIGHTS = (36, 64)  # pixels of a line, between which Tesseract reads best
REACH = (0.3, 0.12)  # heights past a line's ends and sides, where its letters may still lie
MARGIN = 0.5  # heights of paper around the cut
LONGEST_SIDE = 16_000  # Tesseract and OpenCV refuse images past 32,767


def corners(region: Region) -> np.ndarray:
    """Return the turned rectangle that a region's box was drawn around."""
    middle = region.x + region.width / 2, region.y + region.height / 2
    skew = (region.angle + 45) % 90 - 45
    cos, sin = np.cos(np.radians(skew)), abs(np.sin(np.radians(min(abs(skew), 30))))
    size = np.array([region.width, region.height])
    sides = np.maximum((cos * size - sin * size[::-1]) / (cos**2 - sin**2), 0.02 * size.max())
    return cv2.boxPoints((middle, np.minimum(sides, size.max()).tolist(), float(skew)))


@dataclass(frozen=True)
class Cut:
    image: np.ndarray
    to_page: np.ndarray

    @classmethod
    def of(cls, passage: Passage, pixels: np.ndarray, size: tuple[int, int]) -> Self:
        """`pixels` show a page of this full `size`. Whatever lies beside the lines is blanked."""
        turn = cv2.getRotationMatrix2D((0, 0), passage.region.angle, 1)
        turned = [corners(line) @ turn[:, :2].T for line in passage.lines]
        boxes = np.array([[points.min(axis=0), points.max(axis=0)] for points in turned])
        is_vertical = passage.region.direction == "ttb"
        height = max(median(boxes[:, 1, 1 - is_vertical] - boxes[:, 0, 1 - is_vertical]), 1)
        boxes += np.outer([-1, 1], REACH[::-1] if is_vertical else REACH) * height
        low, high = (
            boxes.min(axis=(0, 1)) - MARGIN * height,
            boxes.max(axis=(0, 1)) + MARGIN * height,
        )
        scale = min(np.clip(height, *HEIGHTS) / height, LONGEST_SIDE / (high - low).max())
        to_page = cv2.invertAffineTransform(np.column_stack([turn[:, :2], -low]) * scale)
        to_pixels = to_page * (np.array(pixels.shape[::-1]) / size)[:, None]
        shape = np.ceil((high - low) * scale).astype(int).tolist()
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        image = cv2.warpAffine(pixels, to_pixels, shape, None, flags, cv2.BORDER_REPLICATE)
        inside = np.zeros(image.shape, bool)
        for (left, top), (right, bottom) in np.rint((boxes - low) * scale).astype(int):
            inside[top:bottom, left:right] = True
        paper = np.median(image[inside])
        image[~inside] = paper
        is_negative = image[inside].mean() > paper
        return cls(255 - image if is_negative else image, to_page)

    def on_page(self, box: Sequence[int], size: tuple[int, int]) -> dict[str, int]:
        x, y, width, height = box
        points = [(x + across, y + down, 1) for across in (0, width) for down in (0, height)]
        placed = np.clip(np.rint(points @ self.to_page.T), 0, size).astype(int)
        low, high = placed.min(axis=0), placed.max(axis=0)
        return dict(
            zip(("x", "y", "width", "height"), [*low.tolist(), *(high - low).tolist()], strict=True)
        )
