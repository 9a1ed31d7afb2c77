"""Find the lines that each row of a LABELS file speaks of, and stand them up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scriptid.models import Model
from scriptid.records import Scan
from scriptid.scripts import with_variants
from scriptid.training.labels import Labelled
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid


@dataclass(frozen=True)
class Marked:
    row: Labelled
    page: Pyramid
    turns: int  # quarters, clockwise from upright
    lines: list[Line]  # none if the detector found none there


def mark(model: Model, scan: Scan, rows: Sequence[Labelled]) -> Iterator[Marked]:
    page, lines, segmentation = model.analyser.segment(scan)
    found = model.analyse(scan, segmentation=segmentation)
    # A model that misreads a page cannot tell which way up it is either.
    is_read = any(not row.script or found.script in with_variants(row.script) for row in rows)
    turns = found.rotation // 90 * is_read
    lines = [line.upright(turns) for line in lines]
    for row in rows:
        yield Marked(row, page, turns, _inside(lines, row.box) if row.box else lines)


def _inside(lines: list[Line], box: Sequence[int]) -> list[Line]:
    """Return the parts of lines in a box. Where none was found, the box itself is the line."""
    corner, size = np.array(box[:2]), np.array(box[2:])
    parts = []
    for line in lines:
        steps = np.linspace(0, line.length, 50)
        within = [s for s in steps if (abs(line.at(s) - corner - size / 2) <= size / 2).all()]
        if len(within) > 1:
            parts.append(line.part(within[0], within[-1]))
    if parts or not size.all():
        return parts
    half = size / 2 * (np.arange(2) == size.argmax())
    return [Line(corner + size / 2 + np.array([-half, half]), float(size.min()))]
