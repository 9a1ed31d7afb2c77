"""A page's lines as bytes, which an index keeps so that a new classifier can reuse them.

The bytes hold the scale that the page was decoded at, and then for each line its number of
points, its height, and the x and y of each point, all as whole numbers of `STEP`.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from scriptid.vision.lines import Line

STEP = 0.25  # pixels; finer places would change no label, and would not compress
SCALE_BYTES = 8


def pack(scale: float, lines: Sequence[Line]) -> bytes:
    """Return the lines as bytes. The `scale` is kept because the page's pixels depend on it."""
    by_line = ((len(line.points), line.height, *chain(*line.points)) for line in lines)
    steps = np.rint(np.array([*chain(*by_line)]) / STEP)
    return np.array(scale, "<f8").tobytes() + steps.astype("<i4").tobytes()


def unpack(packed: bytes) -> tuple[float, list[Line]]:
    """Return the scale and the lines that `pack` was given."""
    scale = float(np.frombuffer(packed[:SCALE_BYTES], "<f8")[0])
    numbers = np.frombuffer(packed[SCALE_BYTES:], "<i4") * STEP
    lines = []
    while len(numbers):
        count, height = numbers[:2].tolist()
        end = 2 + 2 * int(count)
        lines.append(Line(numbers[2:end].reshape(-1, 2), height))
        numbers = numbers[end:]
    return scale, lines
