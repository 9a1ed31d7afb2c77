"""Decides which scan each page is. This is the whole rule for new, moved and removed pages.

A scan is one image of a page. It is known by the digest of its content, and results, text and
corrections belong to it. A place is a row of `places`, which says that a page has or had a scan. A
page's version (its file's size, time and so on) says when its digest must be read again.

Each listed page gets one of these values of `change`:

    away       It cannot be read just now. It keeps what it shows, and the next run tries again.
    unchanged  It has the version or the digest that its place has.
    moved      Its digest is that of a scan in another place, now or earlier: it was renamed,
               copied or put back. It takes over that scan's results.
    rescanned  Its digest is new, and the scan that had its name is nowhere else. It is analysed,
               and inherits that scan's corrections.
    new        Any other page. It is analysed.

A place whose scan has left it becomes FORMER if the scan is somewhere else, and REMOVED if the page
has simply gone. Either way the scan's results stay until they are pruned.

The functions here are called in the order in which they stand, and each adds tables to the
workspace. They start from the index's `places`, the `listed` pages of the paths that were opened,
and the `unvisited` paths that were not. They end with `matched` and `departures`.
"""

from functools import partial

from scriptid.index.schema import FORMER, PRESENT, REMOVED, SKIPPED_FILE, Row
from scriptid.patterns import matches
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.listing import Listing
from scriptid.pipeline.planning.workspace import Workspace, files_sql

# A hash of the columns of a place that the public tables show, and that can change under one id.
SHOWN_PLACE = "hash(page, item, label, canvas, time, until)"
# The columns of a place that planning needs, as one struct that is easy to pass through joins.
_RECORD = f"""struct_pack(shard, presence, scan, replaces, analysis_key, override_version,
    is_retried, last_error, version, size, place_hash, shown_place := {SHOWN_PLACE})"""


def find_old_places(workspace: Workspace) -> None:
    """Make `old_places`: the index's places that this run may have to change.

    It leaves out the present pages of unchanged listed paths, which in most runs are nearly all.
    """
    workspace.table(
        "old_places",
        f"""SELECT page_id, document, page, source, frame, listed_path, status, presence, scan,
            version, size, {_RECORD} AS record
        FROM places
        WHERE presence != '{PRESENT}'
            OR listed_path NOT IN (SELECT listed_path FROM unvisited WHERE is_unchanged)""",
    )


def pages_to_read() -> str:
    """Return the SQL of the listed pages whose digests must be read before planning.

    A known page is read if its version has changed. A new file is read only if its size matches
    that of a scan that has disappeared, since only then can it be a rename. So a first run reads
    each page just once, to analyse it.
    """
    return f"""
        SELECT listed.* FROM listed LEFT JOIN (
            FROM old_places WHERE presence != '{FORMER}' AND scan NOT NULL
        ) AS own USING (page_id)
        WHERE NOT is_away AND CASE
            WHEN own.page_id NOT NULL THEN own.version != listed.version
            ELSE {_size_sql("listed")} IN (
                SELECT {_size_sql("gone")} FROM old_places AS gone
                ANTI JOIN listed USING (page_id, version) WHERE scan NOT NULL)
        END"""


def _size_sql(table: str) -> str:
    """Return SQL for a size that a scan keeps when it is moved.

    A page inside a PDF or the like has only the size of its whole file, so all such pages get 0.
    """
    return f"if({table}.frame > 0, 0, {table}.size)"


def compare_with_own_places(workspace: Workspace, context: RunContext) -> None:
    """Make `compared`, with a row for each listed page.

    `own` is the record of the page's place, or null for a new page id. `found_scan` is the digest
    of what lies there now, or null if that has not been read.
    """
    workspace.table(
        "compared",
        f"""FROM (
            SELECT page_id, own.record AS own, coalesce(digests.error, listed.error) AS error,
                listed.is_away OR digests.error NOT NULL AS is_unreadable,
                CASE
                    WHEN is_unreadable THEN NULL
                    WHEN own.version = listed.version THEN coalesce(own.scan, digests.scan)
                    ELSE digests.scan
                END AS found_scan
            FROM listed LEFT JOIN digests USING (page_id, version)
            LEFT JOIN (FROM old_places WHERE presence != '{FORMER}') AS own USING (page_id)
        )
        -- A rerun of some pages leaves alone those that have changed.
        WHERE is_unreadable OR found_scan = own.scan OR {not context.options.is_partial}""",
    )


def find_left_places(workspace: Workspace, listing: Listing) -> None:
    """Make `left_places`: the places whose scan has left them, in this run or an earlier one.

    A scan has left if its page now has another digest, or is no longer listed. But a page that the
    run did not look for stays. That is so if --include leaves it out, or if it lies in a path that
    was not opened or a folder that could not be read.

    A document that would not open has one failed page. That `is_repaired` once it has real ones.
    """
    context = listing.context
    archive = context.archive
    is_excluded = "false"
    is_sought = "true"
    if archive.exclude:
        workspace.define("excluded", partial(matches, patterns=archive.exclude))
        is_excluded = "excluded(source)"
    if archive.include:  # a page that it leaves out stays, unless another has taken its number
        workspace.define("included", partial(matches, patterns=archive.include))
        is_sought = f"""(included(source) OR {is_excluded}
            OR (document, page) IN (SELECT (document, page) FROM listed))"""
    workspace.table(
        "left_places",
        f"""SELECT page_id, record.shard, scan, presence, status,
            status = 'failed' AND source IN (
                SELECT listed_path FROM listed UNION ALL SELECT source FROM listed
            ) AS is_repaired,
            compared.page_id NOT NULL AS is_listed, {is_excluded} AS is_excluded
        FROM old_places LEFT JOIN compared USING (page_id)
        WHERE {not context.options.is_partial} AND CASE
            WHEN presence = '{FORMER}' THEN true
            WHEN is_listed THEN found_scan != scan
            WHEN presence = '{REMOVED}' THEN true
            ELSE {is_sought} AND listed_path NOT IN (SELECT listed_path FROM unvisited)
                AND document NOT IN (
                    SELECT document FROM (SELECT DISTINCT document FROM old_places)
                    JOIN {files_sql(listing.folder, SKIPPED_FILE)}  -- `hides` is an unread folder
                    ON hides = '' OR starts_with(document || '/', hides || '/')
                    WHERE hides NOT NULL)
        END""",
    )


def find_moves(workspace: Workspace) -> None:
    """Make `moves`, which pairs each page that has another scan than before with its `source`.

    The source is a place that has or had that scan, and the table `sources` holds all candidates.
    `old_page_id` is set if the scan has left its source, so that the page was renamed and not
    copied.

    Several pages may have the same scan, as blank pages do. Then the first new page is paired with
    the first source, the second with the second and so on, so that each can stay in its shard.
    """
    arrivals = "(FROM compared WHERE found_scan NOT NULL AND found_scan IS DISTINCT FROM own.scan)"
    workspace.table(
        "sources",
        f"""WITH copies AS (
            SELECT page_id, scan, {_RECORD} AS record FROM places
            WHERE scan IN (SELECT found_scan FROM {arrivals}
                UNION ALL SELECT scan FROM left_places WHERE presence != '{FORMER}')
        )
        SELECT copies.*, left_places.page_id NOT NULL AS is_left,
            row_number() OVER (
                PARTITION BY copies.scan
                ORDER BY record.presence != '{PRESENT}', NOT is_left, copies.page_id
            ) AS copy_number
        FROM copies LEFT JOIN left_places
            ON (left_places.page_id, left_places.scan, left_places.shard)
            = (copies.page_id, copies.scan, record.shard)""",
    )
    workspace.table(
        "moves",
        f"""SELECT arrival.page_id, scan, record AS source,
            if(is_left AND sources.copy_number = arrival.copy_number, sources.page_id, NULL)
                AS old_page_id
        FROM (
            SELECT page_id, found_scan AS scan,
                row_number() OVER (PARTITION BY found_scan ORDER BY page_id) AS copy_number
            FROM {arrivals}
        ) AS arrival
        JOIN (SELECT scan, max(copy_number) AS last FROM sources GROUP BY scan) USING (scan)
        JOIN sources USING (scan) WHERE sources.copy_number = least(arrival.copy_number, last)""",
    )


def find_departures(workspace: Workspace) -> None:
    """Make `departures`, which gives each left place its `new_presence`.

    `is_elsewhere` says that another page now has its scan. `is_lost` counts it as a removed page:
    it was present, it was not renamed, and no rescan has replaced it.
    """
    workspace.table(
        "departures",
        f"""SELECT *,
            CASE
                WHEN is_elsewhere THEN '{FORMER}'
                WHEN is_listed THEN presence  -- until the page's new scan takes the place
                ELSE '{REMOVED}'
            END AS new_presence,
            presence = '{PRESENT}' AND (NOT is_listed OR page_id IN (SELECT page_id FROM moves))
                AND page_id NOT IN (
                    SELECT old_page_id FROM moves
                    WHERE old_page_id NOT NULL AND source.presence = '{PRESENT}'
                ) AS is_lost
        FROM (
            SELECT *, coalesce(scan IN (
                SELECT scan FROM moves UNION ALL SELECT scan FROM sources WHERE NOT is_left
            ), false) AS is_elsewhere
            FROM left_places WHERE presence != '{FORMER}'
        )""",
    )


def name_changes(workspace: Workspace) -> None:
    """Make `matched`, which gives each listed page its `change`.

    `earlier` is the record of the place whose scan and result the page shows until it is analysed:
    its own, or the source of its move. A known page id stays in its `shard`, and a renamed scan
    stays in its own. For other pages `shard` is null, and `sharding` chooses one.
    """
    workspace.table(
        "matched",
        """SELECT page_id, found_scan, error,
            CASE
                WHEN is_unreadable THEN 'away'
                WHEN found_scan = own.scan THEN 'unchanged'
                WHEN source NOT NULL THEN 'moved'
                WHEN own.scan NOT NULL AND NOT is_elsewhere THEN 'rescanned'
                ELSE 'new'
            END AS change,
            CASE WHEN change = 'moved' THEN source WHEN is_elsewhere THEN NULL ELSE own END
                AS earlier,
            coalesce(own.shard, if(old_page_id NOT NULL, source.shard, NULL)) AS shard
        FROM compared LEFT JOIN moves USING (page_id) LEFT JOIN departures USING (page_id)""",
    )


def replaced_scans(place: Row, scan: str) -> list[str] | None:
    """Return a place's new `replaces`, once its analysis has found that it holds `scan`.

    If that differs from the scan that it had, the page is a rescan, and inherits the old scan's
    corrections.
    """
    if place["scan"] in (None, scan):
        return place["replaces"]
    return [*(place["replaces"] or ()), place["scan"]]
