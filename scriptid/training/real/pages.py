"""Real pages with their lines, measured in the way that rendered lines are."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from scriptid.training.real.sources import RealFolders, Row, Source, read_gray, read_rows
from scriptid.training.synthesis.layout import CENTERLINE_POINTS
from scriptid.vision.lines import Line
from scriptid.vision.spans import weighted_quantile

# The data set `hands` has handwritten pages without lines. This file has model-labelled ones.
HAND_LINES = Path(__file__).with_name("hand_lines.jsonl")
STROKE = np.ones((15, 15), np.uint8)  # wider than any stroke of a pen
TIPS = 0.006  # of a line's ink, at its top and at its bottom, which may be its neighbours'


@dataclass(frozen=True)
class RealPage:
    source: Source
    gray: np.ndarray
    lines: list[Line]
    is_complete: bool = True  # all of its text lies in `lines`


def real_pages(folders: RealFolders) -> Iterator[RealPage]:
    if folders.layout:
        yield from _outlined_pages(folders.layout)
    if folders.hands:
        yield from _handwritten_pages(folders.hands)


def _outlined_pages(folder: Path) -> Iterator[RealPage]:
    for row in read_rows(folder / "labels.jsonl"):
        if row["lines"] and all(line.get("baseline") for line in row["lines"]):
            gray = read_gray(folder / row["file"])
            yield RealPage(Source.of(row), gray, _lines(gray, row["lines"]))


def _handwritten_pages(folder: Path) -> Iterator[RealPage]:
    """Yield the pages of the data set `hands`, with the lines in `HAND_LINES`, if it has any."""
    listed = {row["file"]: row for row in read_rows(HAND_LINES)}
    for row in read_rows(folder / "labels.jsonl"):
        labels = listed.get(row["file"], {"lines": [], "complete": False})
        lines = [Line(np.array(x["centerline"], float), x["height"]) for x in labels["lines"]]
        yield RealPage(Source.of(row), read_gray(folder / row["file"]), lines, labels["complete"])


def _lines(gray: np.ndarray, labels: list[Row]) -> list[Line]:
    """Measure lines by their ink. A data set's polygons are drawn far less evenly."""
    darkness = cv2.morphologyEx(gray, cv2.MORPH_BLACKHAT, STROKE)
    shapes = (_measure(darkness, np.array(x["baseline"]), np.array(x["polygon"])) for x in labels)
    measured = [shape for shape in shapes if shape]
    if not measured:
        return []
    usual = np.median([extent for _, _, extent in measured], axis=0)
    lines = []
    for baseline, down, extent in measured:
        # A line of body text may lack tall letters by chance, so it leans on the page's others.
        is_body = 0.6 < np.ptp(extent) / np.ptp(usual) < 1.5
        top, bottom = (extent + usual) / 2 if is_body else extent
        lines.append(Line(baseline + down * (top + bottom) / 2, float(bottom - top)))
    return lines


def _measure(
    darkness: np.ndarray, baseline: np.ndarray, polygon: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return an even baseline, the way down from it, and how far down the ink starts and ends."""
    x, y, width, height = cv2.boundingRect(np.maximum(polygon, 0).astype(np.int32))
    part = darkness[y : y + height, x : x + width]
    length = np.hypot(*(baseline[-1] - baseline[0]))
    if length < 4 or part.size < 16:
        return None
    inside = cv2.fillPoly(np.zeros_like(part), [(polygon - (x, y)).astype(np.int32)], 1)
    rows, columns = np.nonzero(inside * cv2.threshold(part, 0, 1, cv2.THRESH_OTSU)[1])
    if len(rows) < 10:
        return None
    along = (baseline[-1] - baseline[0]) / length
    frame = np.array([along, along[::-1] * (-1, 1)])
    us, vs = frame @ baseline.T
    ink_us, ink_vs = frame @ (columns + x + 0.5, rows + y + 0.5)
    below, weights = ink_vs - np.interp(ink_us, us, vs), part[rows, columns].astype(float)
    extent = np.array([weighted_quantile(below, weights, q) for q in (TIPS, 1 - TIPS)])
    even = np.linspace(max(us[0], ink_us.min()), min(us[-1], ink_us.max()), CENTERLINE_POINTS)
    if np.ptp(extent) < 3 or even[-1] - even[0] < 3:
        return None
    return np.stack([even, np.interp(even, us, vs)], 1) @ frame, frame[1], extent + (-0.5, 0.5)
