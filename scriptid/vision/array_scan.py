"""Pixels in memory, as a scan."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class ArrayScan:
    gray: np.ndarray
    dpi: float | None = None
    medium: str = "scan"

    @property
    def width(self) -> int:
        return self.gray.shape[1]

    @property
    def height(self) -> int:
        return self.gray.shape[0]

    def pixels(self, scale: float) -> np.ndarray:
        return self.gray
