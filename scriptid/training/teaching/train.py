"""Make a model from a user's labelled pages, and measure it on some that it has not seen."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from scriptid.errors import ScriptidError
from scriptid.models import Model, fingerprint, model_files
from scriptid.models.description import DESCRIPTION, describe, read_description
from scriptid.storage import OutputFolder
from scriptid.training.evaluation.metrics import Answer, Evaluation, answers_of, summarise
from scriptid.training.labels import Labelled, read_labels, scans_of
from scriptid.training.teaching.adaptation import AdapterTeacher
from scriptid.training.teaching.marking import Marked, mark
from scriptid.training.teaching.published import MethodTeacher

FOLDS = 3  # each is tested on a model that was taught from the others
ENOUGH_TESTS = 40  # rows, after which no further fold is tested
UNTESTED = 0.6  # the most confidence in a new script that has no page to spare for a test
MOST_PAGES = 300  # of one script; more add nothing to models as small as these


@dataclass(frozen=True)
class Training:
    fingerprint: str
    rows: int  # that the model was taught from
    # On pages, each by a model taught without it. None if no script has two pages.
    before: Evaluation | None
    after: Evaluation | None
    unused: list[str]  # rows in which no text was found


class Teacher(Protocol):
    def example(self, marked: Marked) -> Any:
        """Return what can be learnt from a row, or None."""

    def files(self, examples: Sequence[Any]) -> dict[str, bytes]:
        """Return the model that examples teach."""


def train(
    labels: str | os.PathLike[str], model: str | os.PathLike[str], *, method: str | None = None
) -> Training:
    """Write a model to the new folder `model`. It is taught from all the pages.

    That is the shipped model with an adapter added, or else the published `method` of that name.
    """
    (folder := OutputFolder(model)).require_empty()
    rng, base = Random(0), model_files()
    rows, folds = _split(read_labels(os.fspath(labels)), rng)
    shipped = Model.from_files(base)
    teacher: Teacher = (
        AdapterTeacher(base, len(rows), rng)
        if method is None
        else MethodTeacher(base, method, len(rows), rng)
    )
    examples = examples_of(teacher, shipped, rows)
    if not examples:
        raise ScriptidError(
            "No text was found on the labelled pages. See what `scriptid identify --draw` finds."
        )
    before, after = list[Answer](), list[Answer]()
    for fold in folds:
        rest = [row for row in examples if row not in fold]
        is_whole = {row.script for row in rest} == {row.script for row in examples}
        if fold and is_whole and len(after) < ENOUGH_TESTS:
            trial = Model.from_files(teacher.files([examples[row] for row in rest]))
            before += answers_of(shipped, fold)[0]
            after += answers_of(trial, fold)[0]
    new = {row.script for row in examples} - {*shipped.analyser.classifier.classes, "Hani"}
    files = _with_ceilings(teacher.files([*examples.values()]), new, after)
    for name, data in files.items():
        folder.write(name, data)
    unused = [f"{r.file}, page {r.page}: no text was found" for r in rows if r not in examples]
    old, taught = (summarise(before), summarise(after)) if after else (None, None)
    return Training(fingerprint(files), len(examples), old, taught, unused)


def _with_ceilings(files: dict[str, bytes], new: set[str], tests: list[Answer]) -> dict[str, bytes]:
    """Let no new script be surer than its tests have shown, by Laplace's rule of succession."""
    description = read_description(files)
    for script in sorted(new):
        right = [test.right for test in tests if test.script == script]
        ceiling = (sum(right) + 1) / (len(right) + 2) if right else UNTESTED
        description["calibration"]["ceilings"][script] = round(ceiling, 4)
    parts = {name: data for name, data in files.items() if name != DESCRIPTION}
    return parts | {DESCRIPTION: describe(parts, description)}


def examples_of(teacher: Teacher, shipped: Model, rows: Sequence[Labelled]) -> dict[Labelled, Any]:
    examples: dict[Labelled, Any] = {}
    for own, scan in scans_of(rows):
        try:
            if isinstance(scan, Exception):
                raise scan
            examples |= {each.row: teacher.example(each) for each in mark(shipped, scan, own)}
        except ScriptidError as error:
            raise ScriptidError(
                f"{own[0].file}, page {own[0].page}: {error}. Mend or remove its row."
            ) from error
    return {row: example for row, example in examples.items() if example}


def _split(labels: Sequence[Labelled], rng: Random) -> tuple[list[Labelled], list[list[Labelled]]]:
    """Return the rows to use, and folds of whole pages, of the scripts that have several."""
    pages = defaultdict(list)
    for row in dict.fromkeys(labels):
        pages[row.file, row.page].append(row)
    by_script = defaultdict(list)
    for rows in pages.values():
        by_script[rows[0].script].append(rows)
    used, spare = [], []
    for own in by_script.values():
        chosen = rng.sample(own, min(len(own), MOST_PAGES))
        used += [row for rows in chosen for row in rows]
        spare += chosen if len(chosen) > 1 else []
    return used, [[row for rows in spare[n::FOLDS] for row in rows] for n in range(FOLDS)]
