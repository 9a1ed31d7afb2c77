"""The steps that need every shard to be up to date: ending inherited corrections, and pruning."""

from functools import partial

import pyarrow as pa

from scriptid.index import scans, sql
from scriptid.index.corrections import log
from scriptid.index.schema import PRESENT, Row
from scriptid.index.state import without_inheritance
from scriptid.jobs import Run
from scriptid.pipeline.committing import commit_all, commit_each
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.workspace import open_workspace
from scriptid.pipeline.stages import commits
from scriptid.storage.store import Store


def end_inheritance(run: Run, context: RunContext) -> None:
    """If a replaced scan has reappeared, stop its replacement from inheriting its corrections."""
    with open_workspace(context) as workspace:
        workspace.table(
            "replaced", "SELECT shard, unnest(replaces) AS scan FROM places WHERE replaces NOT NULL"
        )
        if not workspace.count("replaced"):
            return
        returned = workspace.arrow(f"""
            SELECT shard, list(DISTINCT scan) AS scans FROM replaced SEMI JOIN (
                SELECT scan FROM places SEMI JOIN replaced USING (scan)
                WHERE presence = '{PRESENT}' AND place_hash NOT NULL AND last_error IS NULL
            ) USING (scan) GROUP BY shard ORDER BY shard
        """).to_pylist()
    changes = (
        (row["shard"], partial(without_inheritance, returned=frozenset(row["scans"])))
        for row in returned
    )
    commit_each(run, context, changes)


def prune(run: Run, context: RunContext, is_all_seen: bool) -> int:
    """Delete the results, text, samples and corrections of the scans that no page shows.

    Unless every page was seen, a corrected scan is spared, since it may only have been renamed.
    Return the number of scans that were deleted.
    """
    store = context.store
    corrections = log.scans(store)
    with open_workspace(context) as workspace:
        workspace.load("corrections", corrections)
        # A row for each place and each corrected scan that it has or replaces.
        corrected = workspace.arrow("""
            SELECT page_id, presence, scan, content FROM (
                SELECT page_id, presence, scan, unnest(list_append(replaces, scan)) AS content
                FROM places
            ) WHERE content IN (SELECT content FROM corrections)
                OR page_id IN (SELECT page_id FROM corrections WHERE content IS NULL)
        """).to_pylist()
        spared = set() if is_all_seen else {row["scan"] for row in corrected} - {None}
        gone = workspace.arrow(
            f"""SELECT shard, scan, document, page, source FROM places
            WHERE presence != '{PRESENT}' AND scan NOT IN (SELECT unnest($spared::VARCHAR[]))""",
            spared=[*spared],
        )
        workspace.load("gone", gone)
        # The old place of a renamed scan goes too, but the scan itself stays.
        scans_deleted = workspace.value(f"""
            SELECT count(DISTINCT scan) FROM gone
            ANTI JOIN (FROM places WHERE presence = '{PRESENT}') USING (scan)
        """)
        # A commit that was cut short may have left results or text without a place.
        unplaced = workspace.column(f"""
            SELECT DISTINCT shard FROM (
                SELECT shard, scan FROM {sql.sharded(store, "results")}
                UNION ALL SELECT shard, scan FROM {sql.sharded(store, "transcripts")}
            ) ANTI JOIN places USING (shard, scan)
        """)
    if is_all_seen:
        _prune_corrections(store, corrections, corrected)
    if len(gone):
        scans.note_pruned(store, gone)
    touched = sorted({*gone["shard"].unique().to_pylist(), *unplaced})
    pruning = partial(commits.prune, spared=spared)
    commit_all(run, context, ((shard, pruning) for shard in touched))
    return scans_deleted


def _prune_corrections(store: Store, corrections: pa.Table, corrected_places: list[Row]) -> None:
    """Delete the corrections whose scan or page id belongs to no place that is present."""
    present = [place for place in corrected_places if place["presence"] == PRESENT]
    contents = set(corrections["content"].to_pylist()) - {place["content"] for place in present}
    page_ids = set(corrections["page_id"].to_pylist()) - {place["page_id"] for place in present}
    log.prune(store, contents - {None}, page_ids)
