"""Second looks for the detector, at text that it passes over as it stands."""

import cv2
import numpy as np

from scriptid.vision.detection.maps import WHITE
from scriptid.vision.detection.views import Network

FADED_GAIN = 3  # of contrast
EVEN = 0.85  # of a page's upper quartile of tones, which its lower one reaches if it is paper
STROKE = np.ones((9, 9), np.uint8)  # wider than a subtitle's


def is_paper(pixels: np.ndarray) -> bool:
    low, high = np.quantile(pixels[::9, ::9], (0.25, 0.75))
    return bool(low > EVEN * high)


def for_faded_ink(network: Network) -> Network:
    def darkened(pixels: np.ndarray) -> np.ndarray:
        paper = float(np.median(pixels[..., ::9, ::9]))
        tones = np.clip(WHITE + FADED_GAIN * (np.arange(256) - paper), 0, 255).astype(np.uint8)
        return network(tones[pixels])

    return darkened


def for_subtitles(network: Network) -> Network:
    """Show thin, light strokes as ink on paper, whatever lies behind them."""

    def lifted(pixels: np.ndarray) -> np.ndarray:
        strokes = cv2.morphologyEx(pixels[0, 0], cv2.MORPH_TOPHAT, STROKE)
        return network((WHITE - np.minimum(strokes, WHITE))[None, None])

    return lifted
