"""Gives digests to the scans of an index from format 1, which stored none.

This part of the upgrade needs the archive, so it runs before planning. It recognises such scans by
their files' versions, reads their digests, and renames them in the index. The planner then treats
them like any other scan.
"""

from collections.abc import Mapping
from functools import partial
from itertools import groupby

from scriptid.index.corrections import log
from scriptid.index.schema import FORMER, NO_DIGEST, Row
from scriptid.index.state import with_scans_renamed, without_unplaced
from scriptid.jobs import Run
from scriptid.pipeline.committing import commit_each
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.digests import read_digests
from scriptid.pipeline.planning.workspace import Workspace

# The part of a version that format 1 stored: a file's size and time, or its checksum.
_STAMP = "split_part(version, '|', 1)"


def find_digests(run: Run, workspace: Workspace, context: RunContext) -> None:
    """Rename each scan from format 1 that is still in the archive to its digest.

    A run without the lock changes nothing. It enters the scans' old names in `digests`, so that the
    planner takes their pages for unchanged.
    """
    workspace.table(
        "old_scans",
        f"""SELECT page_id, shard, scan, size, frame, version, {_STAMP} AS stamp FROM places
        WHERE place_hash IS NULL AND '{NO_DIGEST}' IN scan AND presence != '{FORMER}'""",
    )
    if not workspace.count("old_scans"):
        return
    _recognise(workspace, context)
    if context.lease is None:  # a dry run reads nothing for this, and goes by the versions
        workspace.database.execute("""
            DELETE FROM digests WHERE page_id IN (SELECT page_id FROM recognised);
            INSERT INTO digests BY NAME SELECT page_id, version, old.scan AS scan FROM recognised
        """)
        return
    read_digests(run, workspace, context, "FROM listed SEMI JOIN recognised USING (page_id)")
    read = """(
        SELECT old.*, digests.scan AS digest FROM recognised JOIN digests USING (page_id, version)
        WHERE digests.scan NOT NULL
    )"""
    _bind_corrections(workspace, context, read)
    shards = workspace.column(f"SELECT DISTINCT shard FROM {read} ORDER BY shard")
    batches = workspace.batches(f"SELECT shard, scan, digest FROM {read} ORDER BY shard")
    rows = (row for batch in batches for row in batch.to_pylist())
    renamings = (
        (shard, partial(with_scans_renamed, names={row["scan"]: row["digest"] for row in own}))
        for shard, own in groupby(rows, key=lambda row: row["shard"])
    )
    commit_each(run, context, renamings)
    commit_each(run, context, ((shard, without_unplaced) for shard in shards))


def _recognise(workspace: Workspace, context: RunContext) -> None:
    """Make `recognised`: each listed page that holds a scan from format 1, with that as `old`.

    Either the page has kept its name and its stamp, or it has a new name and a stamp that no other
    file has.
    """
    stamped = f"(SELECT *, {_STAMP} AS stamp FROM listed WHERE NOT is_away)"
    # A copy keeps the size of a file, and the checksum that is a ZIP member's version.
    is_copied = f"""{context.options.moved} AND old.size = listed.size AND old.size > 0
        AND listed.version NOT LIKE '%crc%'"""
    alone = "QUALIFY count(*) OVER (PARTITION BY stamp, frame) = 1"
    workspace.table(
        "recognised",
        f"""WITH stayed AS (
            SELECT page_id, listed.version, old FROM {stamped} AS listed
            JOIN old_scans AS old USING (page_id) WHERE old.stamp = listed.stamp OR {is_copied}
        )
        FROM stayed
        UNION ALL
        -- A rename keeps a file's size and time. Where files share those, they prove nothing.
        SELECT listed.page_id, listed.version, old FROM (FROM {stamped} {alone}) AS listed
        JOIN (FROM old_scans WHERE size > 0 {alone}) AS old USING (stamp, frame)
        WHERE old.page_id NOT IN (SELECT page_id FROM stayed)
            AND listed.page_id NOT IN (SELECT page_id FROM stayed)""",
    )


def _bind_corrections(workspace: Workspace, context: RunContext, read: str) -> None:
    """Give digests to the corrections from format 1, which know their page only by its id.

    That must happen before the scans are renamed or moved. `read` is the SQL of the old scans whose
    digests have been read.
    """
    corrected = [*{row["page_id"] for row in log.load(context.store).rows}]
    if not corrected:
        return
    scans = workspace.arrow(
        f"""FROM (
            SELECT page_id, version, scan, digest FROM {read}
            UNION ALL
            -- Another scan has its name, and must not simply take its corrections.
            SELECT page_id, version, scan, scan FROM old_scans
            SEMI JOIN (FROM listed WHERE NOT is_away) USING (page_id)
            WHERE scan NOT IN (SELECT old.scan FROM recognised)
        ) WHERE page_id IN (SELECT unnest($corrected))""",
        corrected=corrected,
    ).to_pylist()
    log.bind(context.store, {row["page_id"]: (row["digest"], row["version"]) for row in scans})
    log.amend(context.store, partial(_renamed, {row["scan"]: row["digest"] for row in scans}))


def _renamed(digests: Mapping[str, str], rows: list[Row]) -> list[Row]:
    """Return the log's rows, with each scan's old name replaced by its digest."""
    return [row | {"content": digests.get(row["content"], row["content"])} for row in rows]
