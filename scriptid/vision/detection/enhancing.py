"""Second looks for the detector, at text that it passes over as it stands."""

import cv2
import numpy as np

from scriptid.vision.detection.maps import WHITE
from scriptid.vision.detection.views import Network

FADED_GAIN = 3  # of contrast
PEN = np.ones((13, 13), np.uint8)  # wider than a stroke of ink
STROKE = np.ones((9, 9), np.uint8)  # wider than a subtitle's


def for_faded_ink(network: Network) -> Network:
    """Show faint strokes darker, and without the stains around them."""

    def darkened(pixels: np.ndarray) -> np.ndarray:
        paper = cv2.morphologyEx(pixels[0, 0], cv2.MORPH_CLOSE, PEN)
        ink = cv2.divide(paper - pixels[0, 0], paper, scale=FADED_GAIN * WHITE)
        return network(_on_white(ink))

    return darkened


def for_subtitles(network: Network) -> Network:
    """Show thin, light strokes as ink on paper, whatever lies behind them."""

    def lifted(pixels: np.ndarray) -> np.ndarray:
        strokes = cv2.morphologyEx(pixels[0, 0], cv2.MORPH_TOPHAT, STROKE)
        return network(_on_white(strokes))

    return lifted


def _on_white(ink: np.ndarray) -> np.ndarray:
    return (WHITE - np.minimum(ink, WHITE))[None, None]
