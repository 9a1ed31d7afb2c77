"""A page's lines as bytes, which an index keeps so that a new classifier can reuse them."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from scriptid.vision.lines import Line

STEP = 0.25  # pixels; finer places would change no label, and would not compress


def pack(scale: float, lines: Sequence[Line]) -> bytes:
    """`scale` is the one that the page was decoded at, since its pixels depend on that."""
    numbers = [n for ln in lines for n in (len(ln.centerline), ln.height, *chain(*ln.points))]
    steps = np.rint(np.array(numbers) / STEP)
    return np.array(scale, "<f8").tobytes() + steps.astype("<i4").tobytes()


def unpack(packed: bytes) -> tuple[float, list[Line]]:
    numbers, lines = np.frombuffer(packed[8:], "<i4") * STEP, []
    while len(numbers):
        end = 2 + 2 * int(numbers[0])
        lines.append(Line(numbers[2:end].reshape(-1, 2), float(numbers[1])))
        numbers = numbers[end:]
    return float(np.frombuffer(packed[:8], "<f8")[0]), lines
