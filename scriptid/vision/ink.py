"""What pen strokes tell, and their drawing does not: where the writing is, and its direction."""

from collections.abc import Sequence

import numpy as np

from scriptid.scripts import SCRIPTS, is_right_to_left
from scriptid.vision.lines import Line

ONE_LINE = 80  # pixels of ink from top to bottom, in a drawing whose lines are about 64 high
LOWEST = 32  # pixels, of a line that is only a dash or a dot
WORD_SHAPE = 1.0  # width over height. Within one letter, the pen may go any way
STEADY = 0.5  # correlation of the pen's x with time


def lines_of(strokes: Sequence[np.ndarray], found: list[Line]) -> list[Line]:
    """Return the lines that were `found`, unless the strokes are all one line or none was."""
    if not strokes:
        return []
    points = np.concatenate(strokes)
    left, top = points.min(axis=0) - 1
    right, bottom = points.max(axis=0) + 1
    if found and bottom - top > ONE_LINE:
        return found
    middle = (top + bottom) / 2
    return [Line(np.array([[left, middle], [right, middle]]), float(max(bottom - top, LOWEST)))]


def likely_scripts(strokes: Sequence[np.ndarray]) -> list[str]:
    """Return the scripts that are written the way the pen went, if it kept to one way."""
    points = np.concatenate(strokes)
    width, height = np.ptp(points, axis=0)
    if width <= WORD_SHAPE * height:
        return []
    progress = np.corrcoef(points[:, 0], np.arange(len(points)))[0, 1]
    if abs(progress) <= STEADY:
        return []
    return [script for script in SCRIPTS if is_right_to_left(script) == (progress < 0)]
