"""What an index knows of the models that it has run."""

import json
import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index import sql
from scriptid.index.answers import answers_sql
from scriptid.index.corrections.log import PageLabels
from scriptid.index.manifest import Manifest
from scriptid.models import Model, load_model
from scriptid.models.description import DESCRIPTION
from scriptid.storage.store import Location, Store


def fingerprint_in(manifest: Manifest, model: Location | Model) -> str:
    """Return the fingerprint for any of a model's names. The index need not have run it."""
    if not isinstance(model, str | os.PathLike):
        return model.fingerprint
    name = manifest.spelled_out(os.fspath(model))
    try:
        return name if name in manifest.models else load_model(name).fingerprint
    except ScriptidError as error:
        known = ", ".join(manifest.models)
        raise ScriptidError(f"{error} The index has results of {known}.") from error


def taught_from(files: Mapping[str, bytes]) -> set[str]:
    """Return the digests of the scans that a model was taught from, given its files.

    Those scans cannot test it.
    """
    return {*json.loads(files.get(DESCRIPTION, b"{}")).get("taught_from", ())}


def taught_scans(store: Store, manifest: Manifest, fingerprint: str) -> set[str]:
    """Return the scans that one of the index's models was taught from, as its copy there says."""
    data = store.read(f"models/{fingerprint}/{DESCRIPTION}")
    return taught_from({DESCRIPTION: data}) if data and fingerprint in manifest.models else set()


def model_names(store: Store, manifest: Manifest) -> dict[str, str]:
    """Return a name such as "Model 2 (4f2a91c0, in use)" for each fingerprint, oldest first."""
    names = {}
    for number, fingerprint in enumerate(manifest.models, 1):
        notes = [fingerprint[:8]]
        if taught := taught_scans(store, manifest, fingerprint):
            notes.append(f"taught from {len(taught):,} of your pages")
        if fingerprint == manifest.settings.model:
            notes.append("in use")
        name = manifest.model_names.get(fingerprint, f"Model {number}")
        names[fingerprint] = f"{name} ({', '.join(notes)})"
    return names


class StoredAnswer(NamedTuple):
    """What one model said of one scan, before any correction."""

    labels: PageLabels
    is_shown: bool  # whether a page shows this model's answer, and not another's


def stored_answers(
    store: Store, scans: Collection[str], shards: Collection[int]
) -> dict[tuple[str, str], StoredAnswer]:
    """Return what each model said of these scans, by scan and model. Only `shards` are read."""
    with sql.connect(store) as database:
        database.register("wanted", pa.table({"content": pa.array([*scans], pa.string())}))
        rows = database.sql(f"""
            SELECT content, model, script, handwritten, is_shown FROM {answers_sql(store, shards)}
            WHERE content IN (FROM wanted) ORDER BY is_shown
        """).fetchall()
    # A scan has a row for each of its copies. A shown one comes last, and so is the one kept.
    return {
        (content, model): StoredAnswer(PageLabels(script, handwritten), is_shown)
        for content, model, script, handwritten, is_shown in rows
    }
