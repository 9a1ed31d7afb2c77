"""How often a model is right on a whole archive, from the pages that people have checked."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from scriptid.assessment import sample
from scriptid.assessment.estimates import Check, ScriptAccuracy, estimate
from scriptid.assessment.intervals import Rate
from scriptid.assessment.models import fingerprint_in, stored_answers, taught_from, taught_scans
from scriptid.assessment.sample import DrawnPage
from scriptid.assessment.trial import fresh_answers
from scriptid.index import sql
from scriptid.index.answers import answers_sql, shown_answers_sql
from scriptid.index.corrections.log import PageLabels
from scriptid.index.manifest import Manifest, open_index
from scriptid.models import Model, model_files
from scriptid.storage.store import Location, Store

PENDING = pa.schema({"document": pa.string(), "page": pa.int32(), "source": pa.string()})


@dataclass(frozen=True)
class Accuracy:
    model: str | None  # None for whichever model each page shows
    pages: int  # of the archive, less the failed ones
    checked: int
    pending: int  # drawn, and not yet checked
    added: int  # pages that have come since the last draw
    taught: int  # checked pages that the model was taught from, and that so cannot test it
    script: Rate  # the share of the archive on which the model is right
    handwritten: Rate
    scripts: tuple[ScriptAccuracy, ...]


def accuracy(
    index: Location,
    *,
    draw: int | None = None,
    model: Location | Model | None = None,
    seed: int | None = None,
) -> Accuracy:
    """Return how often the model is right, before any correction, with 95% intervals.

    `draw` first adds so many random pages to the sample, and a `seed` makes that repeatable.
    Another `model` than the index's is tried on each checked page that it has not yet analysed.
    """
    store, manifest = open_index(index)
    fingerprint = None if model is None else fingerprint_in(manifest, model)
    if draw is not None:
        sample.draw(store, draw, seed)
    drawn = sample.drawn_pages(store)
    checked = [page for page in drawn if page.is_checked]
    sizes = sample.stratum_sizes(store) if drawn else {}
    if model is None or fingerprint is None:
        answers = _shown_answers(store, manifest, checked)
    else:
        answers = _answers_of(store, manifest, checked, model, fingerprint)
    pages, labelled = _count_pages(store, fingerprint, by_script=bool(checked))
    checks = [Check(page.stratum, page.truth, answers.get(page.content)) for page in checked]
    found = estimate(checks, sizes, pages, labelled)
    scans = {page.content for page in checked}
    return Accuracy(
        model=fingerprint,
        pages=pages,
        checked=len(scans),
        pending=len({page.content for page in drawn} - scans),
        added=pages - sum(sizes.values()) if drawn else 0,
        taught=len(scans - answers.keys()),
        script=found.script,
        handwritten=found.handwritten,
        scripts=found.scripts,
    )


def pending_checks(index: Location) -> pa.Table:
    """Return the drawn pages that nobody has checked. Check them in this order, which is random."""
    drawn = sample.drawn_pages(open_index(index)[0])
    pending = {page.content: vars(page) for page in drawn if not page.is_checked}
    return pa.Table.from_pylist([*pending.values()], PENDING)


def _shown_answers(
    store: Store, manifest: Manifest, pages: Sequence[DrawnPage]
) -> dict[str, PageLabels]:
    """Return the answers by scan, less those of a model that was taught from that scan."""
    stored = stored_answers(store, {page.content for page in pages}, {page.shard for page in pages})
    taught = {model: taught_scans(store, manifest, model) for model in {key[1] for key in stored}}
    return {
        scan: answer
        for (scan, model), (answer, is_shown) in stored.items()
        if is_shown and scan not in taught[model]
    }


def _answers_of(
    store: Store,
    manifest: Manifest,
    pages: Sequence[DrawnPage],
    model: Location | Model,
    fingerprint: str,
) -> dict[str, PageLabels]:
    """Return one model's answers by scan, less those that it was taught."""
    if fingerprint in manifest.models:
        files = manifest.model_files(store, fingerprint)
    else:
        files = model_files(model) if isinstance(model, str | os.PathLike) else {**model.files}
    taught = taught_from(files)
    pages = [page for page in pages if page.content not in taught]
    stored = stored_answers(store, {page.content for page in pages}, {page.shard for page in pages})
    answers = {scan: answer for (scan, name), (answer, _) in stored.items() if name == fingerprint}
    if unseen := [page for page in pages if page.content not in answers]:
        answers |= fresh_answers(store, manifest, Model.from_files(files), unseen)
    return answers


def _count_pages(
    store: Store, model: str | None, by_script: bool
) -> tuple[int, dict[str, int] | None]:
    """Return the pages in all, and by the script that the model gave them, if it has seen all."""
    if model is None:
        answers = f"{shown_answers_sql(store)} WHERE status = 'ok'"
    else:
        answers = f"{answers_sql(store)} WHERE model IN {sql.literals([model])}"
    with sql.connect(store) as database:
        readable = f"SELECT count(*) FROM {sql.table(store, 'pages')} WHERE status = 'ok'"
        [(pages,)] = database.sql(readable).fetchall()
        if not by_script:
            return pages, None
        labelled = dict(
            database.sql(f"SELECT script, count(*) FROM {answers} GROUP BY 1").fetchall()
        )
    return pages, labelled if sum(labelled.values()) == pages else None
