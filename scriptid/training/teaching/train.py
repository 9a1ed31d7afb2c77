"""Make a model from a user's labelled pages, and measure it on some that it has not seen."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, Protocol

from scriptid.errors import ScriptidError
from scriptid.models import Model, fingerprint, model_files
from scriptid.models.description import DESCRIPTION, describe, read_description
from scriptid.storage import OutputFolder
from scriptid.training.evaluation.metrics import Answer, Evaluation, answers_of, summarise
from scriptid.training.labels import Labelled, read_labels, scans_of
from scriptid.training.teaching.adaptation import AdapterTeacher
from scriptid.training.teaching.checking import not_learnt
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
    unused: list[str]  # rows that it was not taught from, each with the reason
    not_learnt: list[str]  # rows that it was taught from, and still answers otherwise


@dataclass(frozen=True)
class Material:
    examples: dict[Labelled, Any] = field(default_factory=dict)
    unused: dict[Labelled, str] = field(default_factory=dict)  # with the reason
    digests: set[str] = field(default_factory=set)  # of the scans that the examples come from


class Teacher(Protocol):
    def example(self, marked: Marked) -> Any:
        """Return what can be learnt from a row, or None."""

    def teach(self, examples: Sequence[Any]) -> dict[str, bytes]:
        """Learn from the examples, and return the files of the new model by name."""


def train(
    labels: str | os.PathLike[str], model: str | os.PathLike[str], *, method: str | None = None
) -> Training:
    """Write a model to the new folder `model`. It is taught from all the pages.

    That is the shipped model with an adapter added, or else the published `method` of that name.
    """
    folder = OutputFolder(model)
    folder.require_empty()
    rng = Random(0)
    base = model_files()
    shipped = Model.from_files(base)
    all_rows = [*dict.fromkeys(read_labels(os.fspath(labels)))]
    rows, folds = _split(all_rows, rng)
    teacher: Teacher = (
        AdapterTeacher(base, len(rows), rng)
        if method is None
        else MethodTeacher(base, method, len(rows), rng)
    )
    material = material_of(teacher, shipped, rows)
    if not material.examples:
        raise ScriptidError(
            "No text was found on the labelled pages. See what `scriptid identify --draw` finds."
        )
    before, after = _cross_validate(teacher, shipped, material.examples, folds)
    known = {*shipped.analyser.classifier.classes, "Hani", ""}
    new_scripts = {row.script for row in material.examples} - known
    files = teacher.teach([*material.examples.values()])
    files = _described(files, _ceilings(new_scripts, after), material.digests)
    for name, data in files.items():
        folder.write(name, data)
    spare = f"a script is taught from {MOST_PAGES} pages at most"
    reasons = dict.fromkeys(set(all_rows) - set(rows), spare) | material.unused
    return Training(
        fingerprint=fingerprint(files),
        rows=len(material.examples),
        before=summarise(before) if after else None,
        after=summarise(after) if after else None,
        unused=[f"{row}: {reasons[row]}" for row in all_rows if row in reasons],
        not_learnt=[*not_learnt(Model.from_files(files), [*material.examples])],
    )


def material_of(teacher: Teacher, shipped: Model, rows: Sequence[Labelled]) -> Material:
    """Open the rows' scans, and make an example of each row or note why there is none."""
    material = Material()
    for own, scan in scans_of(rows):
        try:
            if isinstance(scan, Exception):
                raise scan
            for marked in mark(shipped, scan, own):
                if not marked.lines:
                    material.unused[marked.row] = "no text was found"
                elif example := teacher.example(marked):
                    material.examples[marked.row] = example
                    material.digests.add(scan.digest)
                else:
                    material.unused[marked.row] = "no text was found that this row could teach"
        except ScriptidError as error:
            raise ScriptidError(f"{own[0]}: {error}. Mend or remove its row.") from error
    return material


def _cross_validate(
    teacher: Teacher, shipped: Model, examples: Mapping[Labelled, Any], folds: list[list[Labelled]]
) -> tuple[list[Answer], list[Answer]]:
    """Return the shipped model's answers, and those of models that were taught without each row."""
    before: list[Answer] = []
    after: list[Answer] = []
    for fold in folds:
        rest = [row for row in examples if row not in fold]
        tested = [row for row in fold if row.script]
        has_every_script = {row.script for row in rest} >= {row.script for row in examples} - {""}
        if tested and rest and has_every_script and len(after) < ENOUGH_TESTS:
            trial = Model.from_files(teacher.teach([examples[row] for row in rest]))
            before += [replace(a, is_strict=True) for a in answers_of(shipped, tested)[0]]
            after += [replace(a, is_strict=True) for a in answers_of(trial, tested)[0]]
    return before, after


def _ceilings(new_scripts: set[str], tests: list[Answer]) -> dict[str, float]:
    """Let no new script be surer than its tests have shown, by Laplace's rule of succession."""
    ceilings = {}
    for script in sorted(new_scripts):
        right = [test.right for test in tests if test.script == script]
        ceilings[script] = round((sum(right) + 1) / (len(right) + 2), 4) if right else UNTESTED
    return ceilings


def _described(
    files: dict[str, bytes], ceilings: dict[str, float], digests: set[str]
) -> dict[str, bytes]:
    description = read_description(files)
    description["calibration"]["ceilings"] |= ceilings
    description["taught_from"] = sorted(digests)
    parts = {name: data for name, data in files.items() if name != DESCRIPTION}
    return parts | {DESCRIPTION: describe(parts, description)}


def _split(labels: Sequence[Labelled], rng: Random) -> tuple[list[Labelled], list[list[Labelled]]]:
    """Return the rows to use, and folds of whole pages, of the scripts that have several."""
    pages = defaultdict(list)
    for row in labels:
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
