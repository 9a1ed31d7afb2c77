"""Measure a model against labels: accuracy by script, confusions and calibration."""

import os
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from scriptid.errors import ScriptidError
from scriptid.models import Model, load_model
from scriptid.records import Analysis, overlap
from scriptid.scripts import NO_TEXT, with_variants
from scriptid.training.labels import Labelled, read_labels, scans_of

BIN_EDGES = (0, 0.3, 0.5, 0.7, 0.9, 0.99, 1)


@dataclass(frozen=True)
class Answer:
    file: str
    page: int
    truth: str
    script: str
    confidence: float
    is_strict: bool = False  # Fraktur is then not Latin, nor Nastaliq Arabic

    @property
    def right(self) -> bool:
        """A label accepts its variants, as a query does: `Hani` accepts `Hans`."""
        if self.is_strict and self.truth != "Hani":
            return self.script == self.truth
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
    labels: str | os.PathLike[str], *, model: str | os.PathLike[str] | Model = "default"
) -> Evaluation:
    """Label the pages of a LABELS file, and compare. A row with a box is judged by its lines."""
    rows = [row for row in read_labels(os.fspath(labels)) if row.script]
    if not rows:
        raise ScriptidError(f"No row of {labels} has a script, so there is nothing to measure.")
    return summarise(*answers_of(load_model(model), rows))


def answers_of(model: Model, labels: Sequence[Labelled]) -> tuple[list[Answer], list[str]]:
    """Return the answers, and the pages that could not be read."""
    answers = []
    failures = []
    for rows, scan in scans_of(labels):
        try:
            if isinstance(scan, Exception):
                raise scan
            found = model.analyse(scan)
        except ScriptidError as error:
            failures.append(f"{rows[0].file}, page {rows[0].page}: {error}")
        else:
            answers += [Answer(r.file, r.page, r.script, *answer_in(found, r.box)) for r in rows]
    if not answers:
        raise ScriptidError(
            f"No labelled page could be read. The first is {failures[0]}. "
            "Files are relative to the labels file."
        )
    return answers, failures


def answer_in(page: Analysis, box: Sequence[int] | None) -> tuple[str, float]:
    """Return the script and the confidence of a page, or of the lines in a box on it."""
    if box is None:
        return page.script, page.confidence
    lines = [region for region in page.regions if region.level == "line"]
    areas = Counter[str]()
    for line in lines:
        areas[line.script] += overlap(line.box, box)
    if not areas.total():
        return NO_TEXT, 0
    script = areas.most_common(1)[0][0]
    weighted = sum(ln.confidence * overlap(ln.box, box) for ln in lines if ln.script == script)
    return script, weighted / areas[script]


def summarise(answers: Sequence[Answer], failures: Sequence[str] = ()) -> Evaluation:
    """Count the right answers in all, by true script, and by band of confidence."""
    by_script = defaultdict(list)
    by_bin = defaultdict(list)
    for each in sorted(answers, key=lambda each: each.confidence):
        by_script[each.truth].append(each)
        upper = min(bisect(BIN_EDGES, each.confidence), len(BIN_EDGES) - 1)
        by_bin[f"{BIN_EDGES[upper - 1]}-{BIN_EDGES[upper]}"].append(each)
    bins = {name: _tally(group) for name, group in by_bin.items()}
    gaps = [each.count * abs(each.accuracy - each.confidence) for each in bins.values()]
    scripts = dict(sorted(by_script.items()))
    return Evaluation(
        overall=_tally(answers),
        scripts={script: _tally(group) for script, group in scripts.items()},
        confusion={script: _counts_by_script(group) for script, group in scripts.items()},
        calibration=bins,
        calibration_error=sum(gaps) / len(answers),
        misses=[each for each in answers if not each.right],
        failures=list(failures),
    )


def _counts_by_script(answers: Sequence[Answer]) -> dict[str, int]:
    return dict(Counter(answer.script for answer in answers).most_common())


def _tally(answers: Sequence[Answer]) -> Tally:
    return Tally(
        len(answers), fmean(a.right for a in answers), fmean(a.confidence for a in answers)
    )
