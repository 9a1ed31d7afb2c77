"""Measure a model against labels: accuracy by script, confusions and calibration."""

import os
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from scriptid.errors import ScriptidError
from scriptid.pipeline.identification import identify
from scriptid.records import Page, Region
from scriptid.scripts import NO_TEXT, with_variants
from scriptid.training.labels import Labelled, read_labels

BIN_EDGES = (0, 0.3, 0.5, 0.7, 0.9, 0.99, 1)


@dataclass(frozen=True)
class Answer:
    file: str
    page: int
    truth: str
    script: str
    confidence: float

    @property
    def right(self) -> bool:
        """A label accepts its variants, as a query does: `Hani` accepts `Hans`."""
        return self.script in with_variants(self.truth)


@dataclass(frozen=True)
class Tally:
    count: int
    accuracy: float
    confidence: float  # the mean; when calibrated, it is close to the accuracy


@dataclass(frozen=True)
class Evaluation:
    overall: Tally
    scripts: dict[str, Tally]
    confusion: dict[str, dict[str, int]]  # by true script, then by answer
    calibration: dict[str, Tally]  # by range of confidence
    calibration_error: float  # the mean gap between confidence and accuracy, over those ranges
    misses: list[Answer]
    failures: list[str]  # labelled pages that could not be read, and are not counted


def evaluate(
    labels: str | os.PathLike[str], *, model: str | os.PathLike[str] = "default"
) -> Evaluation:
    """Label the pages of a LABELS file, and compare. A row with a box is judged by its lines."""
    rows = read_labels(os.fspath(labels))
    asked = defaultdict(list)
    for row in rows:
        asked[row.file].append(row)
    answers, failures = [], []
    reading: list[str] = []

    def files() -> Iterator[str]:
        """`identify` finishes a file before it asks for the next, so a page is the last one's."""
        for file in asked:
            reading.append(file)
            yield file

    pages = Counter[str]()
    for page in identify(files(), model=model):
        pages[file := reading[-1]] += 1
        for row in (row for row in asked[file] if row.page == pages[file]):
            if page.status == "ok":
                answers.append(Answer(file, row.page, row.script, *_answer(page, row)))
            else:
                failures.append(f"{file}, page {row.page}: {page.error}")
    failures += [f"{r.file} has no page {r.page}" for r in rows if not 0 < r.page <= pages[r.file]]
    if not answers:
        raise ScriptidError(f"No labelled page could be read. The first is {failures[0]}")
    return summarise(answers, failures)


def _answer(page: Page, row: Labelled) -> tuple[str, float]:
    if row.box is None:
        return page.script or NO_TEXT, page.confidence or 0
    box = row.box
    lines = [region for region in page.regions if region.level == "line"]
    areas = Counter[str]()
    for line in lines:
        areas[line.script] += overlap(line, box)
    if not areas.total():
        return NO_TEXT, 0
    script = areas.most_common(1)[0][0]
    weighted = sum(ln.confidence * overlap(ln, box) for ln in lines if ln.script == script)
    return script, weighted / areas[script]


def overlap(region: Region, box: Sequence[int]) -> int:
    x, y, width, height = box
    across = min(region.x + region.width, x + width) - max(region.x, x)
    down = min(region.y + region.height, y + height) - max(region.y, y)
    return max(across, 0) * max(down, 0)


def summarise(answers: Sequence[Answer], failures: Sequence[str] = ()) -> Evaluation:
    by_script, by_bin = defaultdict(list), defaultdict(list)
    for answer in sorted(answers, key=lambda answer: answer.confidence):
        by_script[answer.truth].append(answer)
        upper = min(bisect(BIN_EDGES, answer.confidence), len(BIN_EDGES) - 1)
        by_bin[f"{BIN_EDGES[upper - 1]}-{BIN_EDGES[upper]}"].append(answer)
    bins = {name: _tally(group) for name, group in by_bin.items()}
    scripts = dict(sorted(by_script.items()))
    return Evaluation(
        _tally(answers),
        {script: _tally(group) for script, group in scripts.items()},
        {s: dict(Counter(a.script for a in group).most_common()) for s, group in scripts.items()},
        bins,
        sum(t.count * abs(t.accuracy - t.confidence) for t in bins.values()) / len(answers),
        [answer for answer in answers if not answer.right],
        list(failures),
    )


def _tally(answers: Sequence[Answer]) -> Tally:
    return Tally(
        len(answers), fmean(a.right for a in answers), fmean(a.confidence for a in answers)
    )
