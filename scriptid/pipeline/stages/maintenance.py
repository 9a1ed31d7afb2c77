"""Keeps results and corrections with their scans, before and after a run's other commits."""

from collections.abc import Iterator

from scriptid.errors import ScriptidError
from scriptid.index import scans as known_scans
from scriptid.index.changes import Changes
from scriptid.index.corrections import log as corrections
from scriptid.pipeline.planning.identity import Identities
from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.storage.store import Store

UNKNOWN = "unknown"  # the content of a scan of format 1 that left before it could be read


def filling_in(store: Store, found: Identities) -> Iterator[tuple[int, Changes]]:
    """Give the corrections and rows of format 1 their digests. Call this before any scan moves."""
    if unbound := corrections.unbound(store):
        overwritten = found.leaving.rows("WHERE is_overwritten AND content IS NULL")
        scans = {row["page_id"]: (UNKNOWN, "") for row in overwritten if row["page_id"] in unbound}
        for row in found.identified.rows():
            if row["page_id"] in unbound:
                scans[row["page_id"]] = row["content"], row["version"]
        corrections.bind(store, scans)
    for shard in sorted(found.identified.shards()):
        yield shard, Changes(identified=found.identified.in_shard(shard))


def returning(scratch: Scratch, stored: Relation) -> Iterator[tuple[int, Changes]]:
    """Take back from each rescan what it had of a scan that has turned up again."""
    replaced = scratch.table(
        "replaced",
        f"SELECT shard, unnest(replaces) AS content FROM {stored} WHERE replaces NOT NULL",
    )
    if not replaced:
        return
    returned = scratch.table(
        "returned",
        f"""FROM {replaced} SEMI JOIN (
            SELECT content FROM {stored} SEMI JOIN {replaced} USING (content)
            GROUP BY page_id, content HAVING bool_or(current) AND NOT bool_or(retry)
        ) USING (content)""",
    )
    for shard in sorted(returned.shards()):
        yield shard, Changes(returned=frozenset(returned.in_shard(shard)["content"].to_pylist()))


def pruning(
    scratch: Scratch, store: Store, stored: Relation, is_all_seen: bool
) -> Iterator[tuple[int, Changes]]:
    """Call this last. Unless every page was seen, a corrected one may only have been renamed."""
    made = corrections.scans(store)
    corrected = scratch.of("corrected", made)
    scans = f"""SELECT page_id, shard, removed, unnest(list_append(replaces, content)) AS content
        FROM {stored}"""
    bearing = scratch.table(
        "bearing",
        f"""FROM ({scans}) WHERE content IN (SELECT content FROM {corrected})
            OR page_id IN (SELECT page_id FROM {corrected} WHERE content IS NULL)""",
    )
    spared = "" if is_all_seen else f"ANTI JOIN {bearing} USING (page_id)"
    gone = scratch.table(
        "gone",
        f"SELECT DISTINCT page_id, shard FROM {stored} {spared} WHERE removed ORDER BY shard",
    )
    if is_all_seen:
        present = bearing.arrow("page_id, content", "WHERE NOT removed")
        contents, ids = (
            set(made[name].to_pylist()) - {None, *present[name].to_pylist()}
            for name in ("content", "page_id")
        )
        corrections.prune(store, contents, ids)
    leaving = scratch.table(
        "pruned_scans",
        f"""SELECT DISTINCT coalesce(content, page_id || '@' || version) AS scan, document, page,
            source FROM {stored} SEMI JOIN {gone} USING (page_id)""",
    )
    if leaving:
        known_scans.note_pruned(store, leaving.arrow())
    for shard in sorted(gone.shards()):
        yield shard, Changes(pruned=gone.ids(f"shard = {shard}"))


def delete_folder(store: Store, folder: str) -> None:
    try:
        for name in store.names(folder):
            store.fs.rm_file(store.path(f"{folder}/{name}"))
    except OSError as error:
        raise ScriptidError(f"Cannot delete {store.url}/{folder} ({error}).") from error
