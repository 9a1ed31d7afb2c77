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

# A source's weight is its length to the first power, and a script's the sum of those to the
# second. Two thirds of the real lines are Latin hands, and these make them about a quarter.
SOURCE_POWER = 0.5
SCRIPT_POWER = 0.6
EXCERPT = 260  # pixels
# In a mirror, these look too much like themselves.
SYMMETRIC = {"Hans", "Hant", "Jpan", "Kore", "Ethi", "Grek"}


def balanced_weights(lines: Sequence[RealLine], latin_weight: float = 1) -> list[float]:
    """Return how often to draw each line."""
    lengths = defaultdict[Source, float](float)
    for each in lines:
        lengths[each.source] += each.gray.shape[1]
    totals = defaultdict[tuple[str, bool], float](float)
    for source, length in lengths.items():
        totals[source.script, source.handwritten is False] += length**SOURCE_POWER
    per_pixel = {
        source: length ** (SOURCE_POWER - 1)
        * totals[source.script, source.handwritten is False] ** (SCRIPT_POWER - 1)
        for source, length in lengths.items()
    }
    return [
        per_pixel[each.source]
        * each.gray.shape[1]
        * (latin_weight if each.source.script == "Latn" else 1)
        for each in lines
    ]


def excerpt(real: RealLine, rng: Random) -> RealLine:
    """Return enough of a line for one window, which is far less to work on."""
    left = rng.randint(0, max(real.gray.shape[1] - EXCERPT, 0))
    gray, ink = (image[:, left : left + EXCERPT] for image in (real.gray, real.line.ink))
    line = replace(real.line, ink=ink, spans=((0, ink.shape[1], real.line.script),))
    return replace(real, gray=gray, line=line)


def redrawn(line: SetLine, rng: Random) -> SetLine:
    """Return a real hand's letters, traced by one of the pens that draw rendered hands."""
    pressure = rng.uniform(0, 0.5)
    if rng.random() < 0.25:
        pen = Pen.broad(rng, between(rng, 2.2, 4.5), pressure)
    else:
        pen = Pen.round(between(rng, 1.6, 3.2), pressure)
    paths = [path for path in paths_of(line.ink, rng.uniform(1, 2)) if len(path) > 1]
    return replace(line, ink=pen.draw(paths, line.ink.shape, rng))


def mirrored(real: RealLine, rng: Random) -> RealLine:
    """Return real ink in no script: a line in a mirror, leaning the way that it did before."""
    flip = rng.choice((0, 1))  # upside down, or back to front
    rows, columns = real.gray.shape
    shear = 2 * _slant(real.line.ink)
    matrix = np.array([[1, -shear, shear * rows / 2], [0, 1, 0]])
    gray, ink = (
        cv2.warpAffine(
            cv2.flip(image, flip), matrix, (columns, rows), None, 1, cv2.BORDER_REPLICATE
        )
        for image in (real.gray, real.line.ink)
    )
    line = replace(real.line, ink=ink, spans=((0, columns, ILLEGIBLE),), script=ILLEGIBLE)
    if flip == 0:
        line = replace(line, top=rows - line.bottom, bottom=rows - line.top)
    return replace(real, gray=gray, line=line)


def _slant(ink: np.ndarray) -> float:
    """Return how far the upright strokes lean to the right, for each pixel of their height."""
    soft = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1.2)
    across = cv2.Sobel(soft, cv2.CV_32F, 1, 0)
    down = cv2.Sobel(soft, cv2.CV_32F, 0, 1)
    return float(np.clip((across * down).sum() / ((across**2).sum() + 1), -0.7, 0.7))
