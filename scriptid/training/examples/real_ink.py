"""Choose real lines, and disguise them, so that real ink is no sign of any one script."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from scriptid.training.examples.labels import ILLEGIBLE
from scriptid.training.real.lines import RealLine
from scriptid.training.real.sources import Source
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pen import Pen, paths_of
from scriptid.training.synthesis.typeset import SetLine

# A source's weight is its length to the `SOURCE_POWER`. A script's weight is the sum of its
# sources' weights to the `SCRIPT_POWER`, with print and handwriting counted as two scripts. Two
# thirds of the real lines are Latin hands, and these powers make them about a quarter of the draws.
SOURCE_POWER = 0.5
SCRIPT_POWER = 0.6
EXCERPT_WIDTH = 260  # pixels
# In a mirror, these look too much like themselves.
SYMMETRIC = {"Hans", "Hant", "Jpan", "Kore", "Ethi", "Grek"}


def balanced_weights(lines: Sequence[RealLine], latin_weight: float = 1) -> list[float]:
    """Return how often to draw each line. Latin ones count `latin_weight` times as much."""
    lengths = defaultdict[Source, float](float)
    for line in lines:
        lengths[line.source] += line.gray.shape[1]
    script_totals = defaultdict[tuple[str, bool], float](float)
    for source, length in lengths.items():
        script_totals[_script_and_is_print(source)] += length**SOURCE_POWER
    # A script's weight is shared out among its sources, and a source's among its pixels.
    weight_per_pixel = {}
    for source, length in lengths.items():
        script_total = script_totals[_script_and_is_print(source)]
        weight_per_pixel[source] = length ** (SOURCE_POWER - 1) * script_total ** (SCRIPT_POWER - 1)
    weights = []
    for line in lines:
        weight = weight_per_pixel[line.source] * line.gray.shape[1]
        weights.append(weight * latin_weight if line.source.script == "Latn" else weight)
    return weights


def _script_and_is_print(source: Source) -> tuple[str, bool]:
    return source.script, source.handwritten is False  # None is a source that may be either


def excerpt(real: RealLine, rng: Random) -> RealLine:
    """Return enough of a line for one window, which is far less to work on."""
    left = rng.randint(0, max(real.gray.shape[1] - EXCERPT_WIDTH, 0))
    gray = real.gray[:, left : left + EXCERPT_WIDTH]
    ink = real.line.ink[:, left : left + EXCERPT_WIDTH]
    line = replace(real.line, ink=ink, spans=((0, ink.shape[1], real.line.script),))
    return replace(real, gray=gray, line=line)


def redrawn(line: SetLine, rng: Random) -> SetLine:
    """Return a real hand's letters, traced by one of the pens that draw rendered hands."""
    pressure = rng.uniform(0, 0.5)
    if rng.random() < 0.25:
        pen = Pen.broad(rng, between(rng, 2.2, 4.5), pressure)
    else:
        pen = Pen.round(between(rng, 1.6, 3.2), pressure)
    paths = [path for path in paths_of(line.ink, rounding=rng.uniform(1, 2)) if len(path) > 1]
    return replace(line, ink=pen.draw(paths, line.ink.shape, rng))


def mirrored(real: RealLine, rng: Random) -> RealLine:
    """Return real ink in no script: a line in a mirror, leaning the way that it did before."""
    is_upside_down = rng.choice((True, False))  # or else it is back to front
    rows, columns = real.gray.shape
    shear = 2 * _slant(real.line.ink)  # either mirror reverses the slant
    matrix = np.array([[1, -shear, shear * rows / 2], [0, 1, 0]])

    def mirror(image: np.ndarray) -> np.ndarray:
        flipped = np.flipud(image) if is_upside_down else np.fliplr(image)
        return cv2.warpAffine(flipped, matrix, (columns, rows), borderMode=cv2.BORDER_REPLICATE)

    gray = mirror(real.gray)
    ink = mirror(real.line.ink)
    line = replace(real.line, ink=ink, spans=((0, columns, ILLEGIBLE),), script=ILLEGIBLE)
    if is_upside_down:
        line = replace(line, top=rows - line.bottom, bottom=rows - line.top)
    return replace(real, gray=gray, line=line)


def _slant(ink: np.ndarray) -> float:
    """Return how far the upright strokes lean to the right, for each pixel of their height."""
    blurred = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1.2)
    x_gradient = cv2.Sobel(blurred, cv2.CV_32F, dx=1, dy=0)
    y_gradient = cv2.Sobel(blurred, cv2.CV_32F, dx=0, dy=1)
    # At a stroke's edge, y_gradient = slant * x_gradient. This fits that by least squares.
    slant = (x_gradient * y_gradient).sum() / ((x_gradient**2).sum() + 1)
    return float(np.clip(slant, -0.7, 0.7))
