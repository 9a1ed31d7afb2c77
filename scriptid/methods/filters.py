"""Banks of oriented filters for a text block.

A bank has a row for each filter, which holds its squared gain at each frequency of the block's
Fourier transform. Frequencies are in cycles a line, where a line is `PITCH` pixels.
"""

from functools import cache

import cv2
import numpy as np

from scriptid.methods.ribbons import BLOCK_SIDE, PITCH

# A Gabor filter's widths, at which neighbouring filters meet near half their peak.
RADIAL_WIDTH = 0.28  # of its centre frequency
ANGULAR_WIDTH = 1.4  # of its centre frequency, divided by the number of orientations
# A log-Gabor filter's widths.
LOG_RADIAL_WIDTH = 0.55  # as a ratio of frequencies
LOG_ANGULAR_WIDTH = 1.6  # radians, divided by the number of orientations


def energies(block: np.ndarray, bank: np.ndarray) -> np.ndarray:
    """Return each filter's share of a block's energy.

    By Parseval's theorem that can be read off the spectrum, with no convolution.
    """
    spectrum = cv2.dft(block - block.mean(), flags=cv2.DFT_COMPLEX_OUTPUT)
    real, imaginary = spectrum.reshape(-1, 2).T
    power = real**2 + imaginary**2 + 1e-6
    return bank @ power / power.sum()


@cache
def gabor_bank(cycles: tuple[float, ...], orientations: int) -> np.ndarray:
    """Return Gabor filters in every orientation for the first frequency, then for the next."""
    radius, angle = _polar_frequencies()
    gains = []
    for centre in cycles:
        radial_width = RADIAL_WIDTH * centre
        angular_width = ANGULAR_WIDTH * centre / orientations
        for orientation in np.arange(orientations) * np.pi / orientations:
            along = radius * np.cos(angle - orientation) - centre
            across = radius * np.sin(angle - orientation)
            gains.append(np.exp(-((along / radial_width) ** 2) - (across / angular_width) ** 2))
    return _without_denormals(np.array(gains))


@cache
def log_gabor_bank(cycles: float, orientations: int) -> np.ndarray:
    """Return log-Gabor filters of one centre frequency, in every orientation."""
    radius, angle = _polar_frequencies()
    radial = np.exp(-((np.log((radius + 1e-6) / cycles) / np.log(LOG_RADIAL_WIDTH)) ** 2))
    centres = np.arange(orientations)[:, None] * np.pi / orientations
    from_centre = (angle - centres + np.pi) % (2 * np.pi) - np.pi  # between -pi and pi
    angular = np.exp(-((from_centre * orientations / LOG_ANGULAR_WIDTH) ** 2))
    return _without_denormals(radial * angular)


def _polar_frequencies() -> tuple[np.ndarray, np.ndarray]:
    """Return the radius and the angle of each frequency in a block's flattened spectrum."""
    frequencies = np.fft.fftfreq(BLOCK_SIDE) * PITCH
    across, down = np.meshgrid(frequencies, frequencies)
    return np.hypot(across, down).ravel(), np.arctan2(down, across).ravel()


def _without_denormals(gains: np.ndarray) -> np.ndarray:
    """Round tiny gains to zero, since denormal numbers would slow every product."""
    return np.round(gains, 6).astype(np.float32)
