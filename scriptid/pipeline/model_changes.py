"""Compares two models on an index, under any of the names that a model goes by."""

import os

from scriptid.errors import ScriptidError
from scriptid.index.manifest import open_index
from scriptid.index.queries.comparison import Diff, compare
from scriptid.models import Model, load_model
from scriptid.storage.store import Location


def fingerprint_of(model: Location = "default") -> str:
    return load_model(model).fingerprint


def diff(index: Location, old: Location | Model, new: Location | Model) -> Diff:
    """Say what the model `new` changed, on the pages that `old` has analysed too."""
    store, manifest = open_index(index)

    def known(model: Location | Model) -> str:
        given = os.fspath(model) if isinstance(model, str | os.PathLike) else model.fingerprint
        name = manifest.spelled_out(given)
        advice = f"The index has results of {', '.join(manifest.models)}."
        try:
            if name not in manifest.models and isinstance(model, str | os.PathLike):
                name = fingerprint_of(name)
        except ScriptidError as error:
            raise ScriptidError(f"{error} {advice}") from error
        if name not in manifest.models:
            raise ScriptidError(f"{given} has not run here: use `scriptid index --model`. {advice}")
        return name

    return compare(store, known(old), known(new))
