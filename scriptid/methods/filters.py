"""Oriented filters, as their gain at each frequency of a text block."""

from functools import cache

import cv2
import numpy as np

from scriptid.methods.ribbons import BLOCK_SIDE, PITCH


def energies(block: np.ndarray, bank: np.ndarray) -> np.ndarray:
    """Return each filter's share of a block's energy. By Parseval, that needs no convolution."""
    spectrum = cv2.dft(block - block.mean(), flags=cv2.DFT_COMPLEX_OUTPUT).reshape(-1, 2)
    power = spectrum[:, 0] ** 2 + spectrum[:, 1] ** 2 + 1e-6
    return bank @ power / power.sum()


@cache
def gabor_bank(cycles: tuple[float, ...], orientations: int) -> np.ndarray:
    """Return squared gains by frequency, in cycles a line, and then by orientation."""
    radius, angle = _polar()
    gains = []
    for centre in cycles:
        for turn in np.arange(orientations) * np.pi / orientations:
            along, across = radius * np.cos(angle - turn) - centre, radius * np.sin(angle - turn)
            widths = 0.28 * centre, 1.4 * centre / orientations  # they meet near half their peak
            gains.append(np.exp(-((along / widths[0]) ** 2) - (across / widths[1]) ** 2))
    return _tidy(gains)


@cache
def log_gabor_bank(cycles: float, orientations: int) -> np.ndarray:
    radius, angle = _polar()
    radial = np.exp(-((np.log((radius + 1e-6) / cycles) / np.log(0.55)) ** 2))
    turns = np.arange(orientations)[:, None] * np.pi / orientations
    off = (angle - turns + np.pi) % (2 * np.pi) - np.pi
    return _tidy([*radial * np.exp(-((off * orientations / 1.6) ** 2))])


def _polar() -> tuple[np.ndarray, np.ndarray]:
    across, down = np.meshgrid(*[np.fft.fftfreq(BLOCK_SIDE) * PITCH] * 2)
    return np.hypot(across, down).ravel(), np.arctan2(down, across).ravel()


def _tidy(gains: list[np.ndarray]) -> np.ndarray:
    return np.round(gains, 6).astype(np.float32)  # denormal numbers would slow every product
