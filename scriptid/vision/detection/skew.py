"""Measure a skew too steep for the detector, from the stripes that lines of text make."""

from functools import cache

import cv2
import numpy as np

SIDE = 384  # pixels of the picture whose spectrum is taken
PERIODS = (2.5, 40)  # pixels in it from one line to the next
LEAST_SKEW = 8  # degrees; the detector follows anything flatter
CLEAR_PEAK = 4  # times the power of the median direction


def steep_skew(pixels: np.ndarray) -> float | None:
    """Return the degrees clockwise, within 45, at which stripes run, unless they are near level."""
    scale = SIDE / max(pixels.shape)
    if min(pixels.shape) * scale < 32:
        return None
    small = cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA).astype(np.float32)
    rows, columns = small.shape
    faded = (small - small.mean()) * cv2.createHanningWindow((columns, rows), cv2.CV_32F)
    directions, weights = _directions()
    spectrum = np.fft.rfft2(faded, (SIDE, SIDE)).ravel()
    power = np.bincount(directions, weights * (spectrum.real**2 + spectrum.imag**2), 90)
    skew = (int(power.argmax()) + 45) % 90 - 45
    is_clear = power.max() > CLEAR_PEAK * np.median(power)
    return skew if is_clear and abs(skew) >= LEAST_SKEW else None


@cache
def _directions() -> tuple[np.ndarray, np.ndarray]:
    """Return each frequency's direction, in whole degrees below 90, and its weight."""
    waves = (np.fft.rfftfreq(SIDE) + 1j * np.fft.fftfreq(SIDE)[:, None]).ravel()
    shortest, longest = PERIODS
    wanted = (abs(waves) > 1 / longest) & (abs(waves) < 1 / shortest)
    return np.rint(np.angle(waves, deg=True)).astype(int) % 90, wanted * abs(waves)
