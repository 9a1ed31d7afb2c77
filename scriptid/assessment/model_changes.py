"""Compares two models on an index, under any of the names that a model goes by."""

from dataclasses import dataclass

from scriptid.assessment.models import fingerprint_in
from scriptid.assessment.verdict import Verdict, judge
from scriptid.errors import ScriptidError
from scriptid.index.manifest import Manifest, open_index
from scriptid.index.queries.comparison import Changes, compare
from scriptid.models import Model, load_model
from scriptid.storage.store import Location


@dataclass(frozen=True)
class Diff(Changes):
    """What changes from one model to another, and whether that is for the better."""

    verdict: Verdict


def fingerprint_of(model: Location = "default") -> str:
    """Return the digest by which an index knows a model. The default is the shipped model."""
    return load_model(model).fingerprint


def diff(index: Location, old: Location | Model, new: Location | Model) -> Diff:
    """Say what the model `new` changed, on the pages that `old` has analysed too.

    Its `verdict` says whether that is for the better, where people have given the right labels.
    """
    store, manifest = open_index(index)
    models = _fingerprint_if_run(manifest, old), _fingerprint_if_run(manifest, new)
    return Diff(**vars(compare(store, *models)), verdict=judge(store, manifest, *models))


def verdict_on(index: Location, old: Location | Model, new: Location | Model) -> Verdict:
    """Return the `verdict` of `diff` alone, which need not read the whole index."""
    store, manifest = open_index(index)
    return judge(
        store, manifest, _fingerprint_if_run(manifest, old), _fingerprint_if_run(manifest, new)
    )


def _fingerprint_if_run(manifest: Manifest, model: Location | Model) -> str:
    """Return a model's fingerprint, or raise an error if the index has no results of it."""
    fingerprint = fingerprint_in(manifest, model)
    if fingerprint not in manifest.models:
        raise ScriptidError(
            f"{getattr(model, 'fingerprint', model)} has not run here: use `scriptid index "
            f"--model`. The index has results of {', '.join(manifest.models)}."
        )
    return fingerprint
