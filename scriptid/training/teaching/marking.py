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
    """A row of a LABELS file, with the upright lines that it is about."""

    row: Labelled
    page: Pyramid
    turns: int  # quarters, clockwise from upright
    lines: list[Line]  # none if the detector found none there


def mark(model: Model, scan: Scan, rows: Sequence[Labelled]) -> Iterator[Marked]:
    """Yield each row of labels for one scan, with the upright lines that it speaks of."""
    page, lines, segmentation = model.analyser.segment(scan)
    found = model.analyse(scan, segmentation=segmentation)
    # A model that misreads a page cannot tell which way up it is either.
    is_read = any(not row.script or found.script in with_variants(row.script) for row in rows)
    turns = found.rotation // 90 if is_read else 0
    lines = [line.upright(turns) for line in lines]
    for row in rows:
        yield Marked(row, page, turns, _inside(lines, row.box) if row.box else lines)


def _inside(lines: list[Line], box: Sequence[int]) -> list[Line]:
    """Return the parts of lines in a box. Where none was found, the box itself is the line."""
    size = np.array(box[2:])
    centre = np.array(box[:2]) + size / 2
    parts = []
    for line in lines:
        steps = np.linspace(0, line.length, 50)
        within = [s for s in steps if (abs(line.at(s) - centre) <= size / 2).all()]
        if len(within) > 1:
            parts.append(line.part(within[0], within[-1]))
    if parts or not size.all():
        return parts
    to_end = np.where(np.arange(2) == size.argmax(), size / 2, 0)  # along the longer side
    return [Line(np.array([centre - to_end, centre + to_end]), float(size.min()))]
