"""Lists the models whose results an index holds, and deletes the results of old ones."""

import uuid
from dataclasses import dataclass, replace
from functools import partial

from scriptid.errors import ScriptidError
from scriptid.index import shards, sql
from scriptid.index.manifest import Manifest, open_index
from scriptid.index.schema import PRESENT
from scriptid.index.state import without_model
from scriptid.index.writing import writing
from scriptid.storage.store import Location


@dataclass(frozen=True)
class HeldModel:
    """A model of which an index has results or a copy."""

    fingerprint: str
    name: str | None  # its folder's, or the release that shipped it, if a run has noted that
    is_own: bool  # whether it is the index's current model, which new pages get
    pages: int  # how many pages show its answer
    share: float  # those pages, as a fraction of all that have an answer
    results: int  # how many of its results are stored, shown or not


def list_models(index: Location) -> list[HeldModel]:
    """List an index's models, with the most used first."""
    store, manifest = open_index(index)
    with sql.connect(store) as database:
        rows = database.sql(f"""
            SELECT model,
                count(*) FILTER (presence = '{PRESENT}'
                    AND places.analysis_key = results.analysis_key),
                count(*)
            FROM {sql.sharded(store, "places")} AS places
            JOIN {sql.sharded(store, "results")} AS results USING (shard, scan)
            WHERE model NOT NULL GROUP BY model
        """).fetchall()
    counts = dict.fromkeys(manifest.models, (0, 0))
    counts |= {model: (pages, results) for model, pages, results in rows}
    total = sum(pages for pages, _ in counts.values()) or 1
    held = (
        HeldModel(
            fingerprint=fingerprint,
            name=manifest.model_names.get(fingerprint),
            is_own=fingerprint == manifest.settings.model,
            pages=pages,
            share=round(pages / total, 4),
            results=results,
        )
        for fingerprint, (pages, results) in counts.items()
    )
    return sorted(held, key=lambda model: (-model.pages, model.fingerprint))


def drop_model(index: Location, fingerprint: str) -> int:
    """Delete the results and the copy of a model that no page shows, and count the results."""
    store, manifest = open_index(index)
    fingerprint = manifest.spelled_out(fingerprint)
    with writing(store, f"drop-{uuid.uuid4().hex}") as lease:
        held = {model.fingerprint: model for model in list_models(index)}
        if fingerprint not in held:
            raise ScriptidError(f"The index has no model {fingerprint}. It has {', '.join(held)}.")
        if held[fingerprint].is_own or held[fingerprint].pages:
            raise ScriptidError(
                f"Model {fingerprint} is in use. Switch with `scriptid index --model` first."
            )
        with sql.connect(store) as database:
            results = sql.sharded(store, "results")
            statement = f"SELECT DISTINCT shard FROM {results} WHERE model = ?"
            touched = database.execute(statement, [fingerprint]).fetchall()
        for (shard,) in touched:
            shards.commit_here(lease, shard, partial(without_model, model=fingerprint))
        manifest = Manifest.load(store)
        kept = {name: files for name, files in manifest.models.items() if name != fingerprint}
        replace(manifest, models=kept).save(store)
        if fingerprint in store.names("models"):
            store.fs.rm(store.fs.find(store.path(f"models/{fingerprint}")))
    return held[fingerprint].results
