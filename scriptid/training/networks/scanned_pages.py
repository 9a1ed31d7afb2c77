"""Real pages and lines, as the detector's examples. Share-alike sources are left out."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from scriptid.training.synthesis.fonts import ink_rows
from scriptid.training.synthesis.layout import CENTERLINE_POINTS
from scriptid.training.synthesis.typeset import LINE_HEIGHT, SetLine, scaled
from scriptid.vision.lines import Line
from scriptid.vision.spans import weighted_quantile

STROKE = np.ones((15, 15), np.uint8)  # wider than any stroke of a pen
TIPS = 0.006  # of a line's ink, at its top and at its bottom, which may be its neighbours'


def scanned_pages(folder: Path) -> Iterator[tuple[str, np.ndarray, list[Line]]]:
    """Yield each page's source, pixels and lines.

    A row of the folder's `labels.jsonl` has a `file`, a `source`, a `licence`, and `lines` that
    each have a `baseline` and a `polygon`. Pages without baselines are left out.
    """
    for row in _usable(folder / "labels.jsonl"):
        if row["lines"] and all(line.get("baseline") for line in row["lines"]):
            gray = np.asarray(cv2.imread(str(folder / row["file"]), cv2.IMREAD_GRAYSCALE))
            yield row["source"], gray, _lines(gray, row["lines"])


def scanned_hands(folder: Path) -> Iterator[list[SetLine]]:
    """Yield the ink of each source's level lines, in the scripts that real pages lack."""
    for row in _usable(folder / "sources.jsonl"):
        if row["script"] not in ("Latn", "Latf", "Hani", "Jpan"):
            files = sorted((folder / row["script"] / row["source"]).glob("*.jpg"))
            yield [_ink(file, row["script"]) for file in files]


def _usable(file: Path) -> list[dict]:
    rows = map(json.loads, file.read_text("utf-8").splitlines())
    return [row for row in rows if "-SA" not in row["licence"]]


def _ink(file: Path, script: str) -> SetLine:
    gray = np.asarray(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE))
    gray = scaled(gray, *[LINE_HEIGHT / len(gray)] * 2)
    depth = cv2.morphologyEx(gray, cv2.MORPH_BLACKHAT, STROKE)
    level = cv2.threshold(depth, 0, 255, cv2.THRESH_OTSU)[0] + 1
    ink = cv2.convertScaleAbs(np.maximum(depth - 0.5 * level, 0), alpha=220 / level)
    top, bottom = ink_rows(ink)
    return SetLine(ink, top, max(bottom, top + LINE_HEIGHT // 2), (), script, True, False)


def _lines(gray: np.ndarray, labels: list[dict]) -> list[Line]:
    """Measure lines by their ink, as rendered ones are. Polygons are drawn far less evenly."""
    depth = cv2.morphologyEx(gray, cv2.MORPH_BLACKHAT, STROKE)
    shapes = (_measure(depth, np.array(x["baseline"]), np.array(x["polygon"])) for x in labels)
    measured = [shape for shape in shapes if shape]
    usual = np.median([extent for _, _, extent in measured], axis=0)
    lines = []
    for baseline, down, extent in measured:
        is_body = 0.6 < np.ptp(extent) / np.ptp(usual) < 1.5
        top, bottom = (extent + usual) / 2 if is_body else extent
        lines.append(Line(baseline + down * (top + bottom) / 2, float(bottom - top)))
    return lines


def _measure(
    depth: np.ndarray, baseline: np.ndarray, polygon: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return an even baseline, the way down from it, and how far down the ink starts and ends."""
    x, y, width, height = cv2.boundingRect(np.maximum(polygon, 0).astype(np.int32))
    part = depth[y : y + height, x : x + width]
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
