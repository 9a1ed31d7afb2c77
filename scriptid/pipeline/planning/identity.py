"""Which scan each page is: the whole rule for new, renamed, rescanned and removed pages.

A scan is known by the digest of its content, and results, text and corrections belong to it. A
page's version says when to read that digest. Each listed page has had one of these changes:

    away       It cannot be read just now. It keeps what it shows, and the next run tries again.
    unchanged  It has the version or the digest that its place has.
    moved      Its digest is that of a scan in another place, now or earlier: it was renamed,
               copied or put back. It takes over that scan's results.
    rescanned  Its digest is new, and the scan that had its name is nowhere else. It is analysed,
               and inherits that scan's corrections.
    new        Any other page. It is analysed.

A place whose scan has left it becomes FORMER if the scan is somewhere else, and REMOVED if the page
has simply gone. Either way the scan's results stay until they are pruned.

The functions here are called in the order in which they stand. They start from the index's `places`
and the `listed` pages, and end with the tables `matched` and `departures`.
"""

from functools import partial

from scriptid.index.schema import FORMER, PRESENT, REMOVED, SKIPPED_FILE
from scriptid.patterns import matches
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.listing import Listing
from scriptid.pipeline.planning.workspace import Row, Workspace, files_sql

# What the tables show of a page's place, beyond what its id is made of.
SHOWN_PLACE = "hash(page, item, label, canvas, time, until)"
# What a page needs to know of the place where its scan was, as one value.
_RECORD = f"""struct_pack(shard, presence, scan, replaces, analysis_key, override_version,
    is_retried, last_error, version, size, place_hash, shown_place := {SHOWN_PLACE})"""


def find_places_in_question(workspace: Workspace) -> None:
    """Set aside the places under unchanged listed paths, which in most runs are nearly all."""
    workspace.table(
        "in_question",
        f"""SELECT page_id, document, page, source, frame, listed_path, status, presence, scan,
            version, size, {_RECORD} AS record
        FROM places
        WHERE presence != '{PRESENT}'
            OR listed_path NOT IN (SELECT listed_path FROM unvisited WHERE is_unchanged)""",
    )


def pages_to_read() -> str:
    """Return the SQL of the pages whose `digests` are needed.

    A known page is read if its version has changed. A new file is read only if its size matches
    that of a scan that has disappeared, since only then can it be a rename. So a first run reads
    each page just once, to analyse it.
    """
    return f"""
        SELECT listed.* FROM listed LEFT JOIN (
            FROM in_question WHERE presence != '{FORMER}' AND scan NOT NULL
        ) AS own USING (page_id)
        WHERE NOT is_away AND CASE
            WHEN own.page_id NOT NULL THEN own.version != listed.version
            ELSE {_size("listed")} IN (
                SELECT {_size("gone")} FROM in_question AS gone
                ANTI JOIN listed USING (page_id, version) WHERE scan NOT NULL)
        END"""


def _size(table: str) -> str:
    """What a scan keeps wherever it goes. The size of the PDF that holds it is no such thing."""
    return f"if({table}.frame > 0, 0, {table}.size)"


def compare_with_own_places(workspace: Workspace, context: RunContext) -> None:
    """Say of each page which scan was found there, if that is known, and which one it had."""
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
            LEFT JOIN (FROM in_question WHERE presence != '{FORMER}') AS own USING (page_id)
        )
        -- A rerun of some pages leaves alone those that have changed.
        WHERE is_unreadable OR found_scan = own.scan OR {not context.options.is_partial}""",
    )


def find_vacated_places(workspace: Workspace, listing: Listing) -> None:
    """Find the places that no longer have their scans. Only a page that was looked for can go."""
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
        "vacated",
        f"""SELECT page_id, record.shard, scan, presence, status,
            compared.page_id NOT NULL AS is_listed, {is_excluded} AS is_excluded
        FROM in_question LEFT JOIN compared USING (page_id)
        WHERE {not context.options.is_partial} AND CASE
            WHEN presence = '{FORMER}' THEN true
            WHEN is_listed THEN found_scan != scan
            WHEN presence = '{REMOVED}' THEN true
            ELSE {is_sought} AND listed_path NOT IN (SELECT listed_path FROM unvisited)
                AND document NOT IN (
                    SELECT document FROM (SELECT DISTINCT document FROM in_question)
                    JOIN {files_sql(listing.folder, SKIPPED_FILE)}  -- where it could not look
                    ON hides = '' OR starts_with(document || '/', hides || '/')
                    WHERE hides NOT NULL)
        END""",
    )


def find_moves(workspace: Workspace) -> None:
    """Pair each page that has another scan than before with a place that has or had that scan.

    Equal scans, such as blank pages, pair off in turn, so that each stays in its shard.
    """
    arrivals = "(FROM compared WHERE found_scan NOT NULL AND found_scan IS DISTINCT FROM own.scan)"
    workspace.table(
        "sources",
        f"""WITH copies AS (
            SELECT page_id, scan, {_RECORD} AS record FROM places
            WHERE scan IN (SELECT found_scan FROM {arrivals}
                UNION ALL SELECT scan FROM vacated WHERE presence != '{FORMER}')
        )
        SELECT copies.*, vacated.page_id NOT NULL AS is_vacated,
            row_number() OVER (
                PARTITION BY copies.scan
                ORDER BY record.presence != '{PRESENT}', NOT is_vacated, copies.page_id
            ) AS turn
        FROM copies LEFT JOIN vacated ON (vacated.page_id, vacated.scan, vacated.shard)
            = (copies.page_id, copies.scan, record.shard)""",
    )
    workspace.table(
        "moves",
        f"""SELECT arrival.page_id, scan, record AS source,
            if(is_vacated AND sources.turn = arrival.turn, sources.page_id, NULL) AS old_page_id
        FROM (
            SELECT page_id, found_scan AS scan,
                row_number() OVER (PARTITION BY found_scan ORDER BY page_id) AS turn
            FROM {arrivals}
        ) AS arrival
        JOIN (SELECT scan, max(turn) AS last FROM sources GROUP BY scan) USING (scan)
        JOIN sources USING (scan) WHERE sources.turn = least(arrival.turn, last)""",
    )


def find_departures(workspace: Workspace) -> None:
    """Say what has become of each vacated place's scan. A lost one counts as a removed page."""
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
                SELECT scan FROM moves UNION ALL SELECT scan FROM sources WHERE NOT is_vacated
            ), false) AS is_elsewhere
            FROM vacated WHERE presence != '{FORMER}'
        )""",
    )


def name_changes(workspace: Workspace) -> None:
    """Give each page its `change`, and in `earlier` the record of the scan that it shows for now.

    A page id stays in its shard, and a renamed scan stays in its own. The others have none yet.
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
    """Return the scans whose corrections a page inherits, once its analysis has found `scan`."""
    if place["scan"] in (None, scan):
        return place["replaces"]
    return [*(place["replaces"] or ()), place["scan"]]
