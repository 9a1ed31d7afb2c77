"""How often a model is right on a whole archive, from the pages that people have checked."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from scriptid.assessment import sample
from scriptid.assessment.estimates import Check, ScriptAccuracy, estimate
from scriptid.assessment.intervals import Rate
from scriptid.assessment.models import (
    StoredAnswer,
    fingerprint_in,
    stored_answers,
    taught_from,
    taught_scans,
)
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
    """What `accuracy` returns: the state of the sample, and the rates that follow from it."""

    model: str | None  # None for whichever model each page shows
    pages: int  # of the archive, less the failed ones
    checked: int  # drawn pages to which a person has given a script. Copies of a scan count once
    pending: int  # drawn, and not yet checked
    added: int  # pages that have come since the last draw
    taught: int  # checked pages that the model was taught from, and that so cannot test it
    script: Rate  # the share of the archive to which the model gives the right script
    handwritten: Rate  # and on which it tells handwriting from print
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
    estimates = estimate(checks, sizes, pages, labelled)
    checked_scans = {page.content for page in checked}
    return Accuracy(
        model=fingerprint,
        pages=pages,
        checked=len(checked_scans),
        pending=len({page.content for page in drawn} - checked_scans),
        added=pages - sum(sizes.values()) if drawn else 0,
        taught=len(checked_scans - answers.keys()),
        script=estimates.script,
        handwritten=estimates.handwritten,
        scripts=estimates.scripts,
    )


def pending_checks(index: Location) -> pa.Table:
    """Return the drawn pages that nobody has checked. Check them in this order, which is random."""
    store, _ = open_index(index)
    drawn = sample.drawn_pages(store)
    pending = {page.content: vars(page) for page in drawn if not page.is_checked}
    return pa.Table.from_pylist([*pending.values()], PENDING)


def _shown_answers(
    store: Store, manifest: Manifest, pages: Sequence[DrawnPage]
) -> dict[str, PageLabels]:
    """Return by scan the answer that each page shows, from whichever model gave it.

    An answer is left out if its model was taught from that scan.
    """
    stored = _stored_answers_for(store, pages)
    models = {model for _, model in stored}
    taught = {model: taught_scans(store, manifest, model) for model in models}
    return {
        scan: answer.labels
        for (scan, model), answer in stored.items()
        if answer.is_shown and scan not in taught[model]
    }


def _stored_answers_for(
    store: Store, pages: Sequence[DrawnPage]
) -> dict[tuple[str, str], StoredAnswer]:
    return stored_answers(store, {page.content for page in pages}, {page.shard for page in pages})


def _answers_of(
    store: Store,
    manifest: Manifest,
    pages: Sequence[DrawnPage],
    model: Location | Model,
    fingerprint: str,
) -> dict[str, PageLabels]:
    """Return one model's answers by scan, less those for scans that it was taught from.

    Where the index has no answer of that model, the page is analysed now, and nothing is stored.
    """
    if fingerprint in manifest.models:
        files = manifest.model_files(store, fingerprint)
    elif isinstance(model, str | os.PathLike):
        files = model_files(model)
    else:
        files = {**model.files}
    taught = taught_from(files)
    pages = [page for page in pages if page.content not in taught]
    answers = {
        scan: answer.labels
        for (scan, answered_by), answer in _stored_answers_for(store, pages).items()
        if answered_by == fingerprint
    }
    if unseen := [page for page in pages if page.content not in answers]:
        answers |= fresh_answers(store, manifest, Model.from_files(files), unseen)
    return answers


def _count_pages(
    store: Store, model: str | None, by_script: bool
) -> tuple[int, dict[str, int] | None]:
    """Return the number of pages that did not fail, and their counts by `model`'s script.

    Without a `model`, the answers that are shown are counted. The counts are None unless they are
    wanted `by_script` and the model has analysed every page.
    """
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
    has_seen_all = sum(labelled.values()) == pages
    return pages, (labelled if has_seen_all else None)
