"""Make a model from a user's labelled pages, and measure it on some that it has not seen."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from scriptid.errors import ScriptidError
from scriptid.models import Model, fingerprint, model_files, model_from_files
from scriptid.storage import OutputFolder
from scriptid.training.evaluation.metrics import Evaluation, judge
from scriptid.training.labels import Labelled, read_labels, scans_of
from scriptid.training.teaching.adaptation import AdapterTeacher
from scriptid.training.teaching.marking import Marked, mark
from scriptid.training.teaching.published import MethodTeacher

HELD_BACK = 0.2  # of each script's pages
MOST_PAGES = 300  # of one script; more add nothing to models as small as these


@dataclass(frozen=True)
class Training:
    fingerprint: str
    rows: int  # that the model was taught from
    # On held-back pages, by a model taught without them. None if no script has two pages.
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
    """Write a model to the new folder `model`. It is taught from all pages, held back or not.

    That is the shipped model with an adapter added, or else the published `method` of that name.
    """
    (folder := OutputFolder(model)).require_empty()
    rng, base = Random(0), model_files()
    rows, held = _split(read_labels(os.fspath(labels)), rng)
    shipped = model_from_files(base)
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
    files, before, after = teacher.files([*examples.values()]), None, None
    rest = [row for row in examples if row not in held]
    if held and {row.script for row in rest} == {row.script for row in examples}:
        trial = model_from_files(teacher.files([examples[row] for row in rest]))
        before, after = (judge(m, [r for r in rows if r in held]) for m in (shipped, trial))
    for name, data in files.items():
        folder.write(name, data)
    unused = [f"{r.file}, page {r.page}: no text was found" for r in rows if r not in examples]
    return Training(fingerprint(files), len(examples), before, after, unused)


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


def _split(labels: Sequence[Labelled], rng: Random) -> tuple[list[Labelled], set[Labelled]]:
    """Return the rows to use, and those of them to hold back: whole pages, never all."""
    pages = defaultdict(list)
    for row in dict.fromkeys(labels):
        pages[row.file, row.page].append(row)
    by_script = defaultdict(list)
    for rows in pages.values():
        by_script[rows[0].script].append(rows)
    used, held = [], set[Labelled]()
    for own in by_script.values():
        chosen = rng.sample(own, min(len(own), MOST_PAGES))
        used += [row for rows in chosen for row in rows]
        count = max(round(HELD_BACK * len(chosen)), len(chosen) > 1)
        held.update(row for rows in chosen[:count] for row in rows)
    return used, held
