"""Which scan each listed page is. A version says when to look, and a digest what is there."""

from dataclasses import dataclass

from scriptid.patterns import matches
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.listing import PLANNED, SHOWN_PLACE, Listing
from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.pipeline.planning.state import IndexState


@dataclass(frozen=True)
class Identities:
    results: Relation  # the stored rows of every scan that plays a part
    scans: Relation  # one row for each of their ids
    identified: Relation  # the scans of format 1 whose `content` has become known
    # For each listed page: whether it `is_same` as before, `is_away`, or has a stored scan that
    # `has_moved` there; and in `scan` and `donor` the id and shard of the scan that it is to show.
    pages: Relation
    # The scans that lose their names: whether each `is_listed` still, `is_elsewhere` or `is_lost`.
    leaving: Relation


def to_read(
    scratch: Scratch, listing: Listing, read_before: Relation, fills_in: bool = True
) -> Relation:
    """Return the pages whose digests the plan needs. The others are unchanged, or surely new.

    A new name is read only if a scan of its size is adrift, so that a first run reads each page
    once. Without `fills_in`, unchanged pages of format 1 are left unread.
    """
    is_unchanged = f"""if(own.content NOT NULL, own.version = listed.version,
        {not fills_in} AND {_old_version("own")} = {_old_version("listed")})"""
    return scratch.table(
        "to_read",
        f"""WITH own AS (SELECT DISTINCT page_id, version, content FROM {listing.known}
            WHERE NOT retry
        ), adrift AS (
            SELECT DISTINCT {_size("known")} AS size FROM {listing.known} AS known
            LEFT JOIN {listing.pages} AS listed USING (page_id, version)
            WHERE NOT known.retry AND (listed.page_id IS NULL OR is_rescan)
        )
        SELECT listed.* FROM {listing.pages} AS listed
        ANTI JOIN {read_before} USING (page_id, version) LEFT JOIN own USING (page_id)
        WHERE NOT retry
            AND if(own.page_id IS NULL, {_size("listed")} IN (FROM adrift), NOT {is_unchanged})""",
    )


def identify(
    scratch: Scratch, context: RunContext, state: IndexState, listing: Listing, digests: Relation
) -> Identities:
    """Match pages with stored scans. A row of `digests` has a `content`, or a passing `error`."""
    identified = _identified(scratch, context, listing, digests)
    results = _results(scratch, state, listing, digests, identified)
    scans = scratch.table(
        "scans",
        f"""SELECT * REPLACE (bool_or(current) OVER page AS current),
            current AS is_shown, bool_or(retry) OVER page AS was_away
        FROM {results} WINDOW page AS (PARTITION BY page_id, shard)
        QUALIFY row_number() OVER (page ORDER BY retry, NOT current, pin IS NULL, recipe) = 1""",
    )
    compared = scratch.table(
        "compared",
        f"""SELECT page_id, own.shard, read.content, coalesce(read.error, listed.error) AS error,
            listed.retry OR read.error NOT NULL AS is_away, own.was_away, place,
            coalesce(NOT own.retry, false) AS had_scan,
            had_scan AND (read.content IS NULL OR read.content IS NOT DISTINCT FROM own.content)
                AS is_same,
            NOT is_same AND coalesce(read.content IN (SELECT content FROM {scans}), false)
                AS has_moved
        FROM (SELECT *, {SHOWN_PLACE} AS place FROM {listing.pages}) AS listed
        LEFT JOIN {digests} AS read USING (page_id, version)
        LEFT JOIN {scans} AS own USING (page_id)
        WHERE is_same OR {not context.options.is_partial}""",
    )
    leaving = _leaving(scratch, context, listing, scans, compared)
    # Equal scans, such as blank pages, pair off in turn, and each stays in its shard.
    pages = scratch.table(
        "matched",
        f"""WITH arriving AS (
            SELECT page_id, content,
                row_number() OVER (PARTITION BY content ORDER BY page_id) AS turn
            FROM {compared} WHERE has_moved
        ), donors AS (
            SELECT content, page_id, shard FROM {scans} SEMI JOIN arriving USING (content)
            QUALIFY row_number() OVER (PARTITION BY content ORDER BY NOT current, page_id) = 1
        ), moves AS (
            SELECT arriving.page_id, coalesce(paired.page_id, donors.page_id) AS scan,
                coalesce(paired.shard, donors.shard) AS donor, paired.shard AS home
            FROM arriving JOIN donors USING (content)
            LEFT JOIN {leaving} AS paired USING (content, turn)
        )
        SELECT compared.* REPLACE (coalesce(compared.shard, home) AS shard),
            coalesce(scan, if(had_scan AND is_elsewhere IS NOT true, page_id, NULL)) AS scan,
            coalesce(donor, compared.shard) AS donor
        FROM {compared} AS compared LEFT JOIN moves USING (page_id)
        LEFT JOIN {leaving} USING (page_id)""",
    )
    return Identities(results, scans, identified, pages, leaving)


def _identified(
    scratch: Scratch, context: RunContext, listing: Listing, digests: Relation
) -> Relation:
    """Tell from their versions which pages hold the scans that format 1 stored without a digest."""
    # A copy keeps the size of a file, and the checksum that is a ZIP member's version.
    is_copied = f"""{context.options.moved} AND old.size = listed.size AND old.size > 0
        AND listed.version = read.version AND read.version NOT LIKE '%crc%'"""
    return scratch.table(
        "identified",
        f"""WITH old AS (
            SELECT DISTINCT page_id, shard, size, frame, version, {_old_version("known")} AS stamp
            FROM {listing.known} AS known WHERE content IS NULL AND NOT retry
        ), stayed AS (
            SELECT page_id, shard, old.version, min(content) AS content
            FROM old JOIN {digests} AS read USING (page_id)
            LEFT JOIN {listing.pages} AS listed USING (page_id)
            WHERE content NOT NULL AND (stamp = {_old_version("read")} OR {is_copied}) GROUP BY ALL
        ), renamed AS (
            -- A rename keeps a file's size and time. Where files share those, they prove nothing.
            SELECT page_id, shard, version, content
            FROM (FROM old WHERE size > 0 QUALIFY count(*) OVER (PARTITION BY stamp, frame) = 1)
            JOIN (
                SELECT {_old_version("listed")} AS stamp, frame, content
                FROM {listing.pages} AS listed JOIN {digests} USING (page_id, version)
                WHERE content NOT NULL AND EXISTS (FROM old)
                QUALIFY count(*) OVER (PARTITION BY {_old_version("listed")}, listed.frame) = 1
            ) USING (stamp, frame) ANTI JOIN stayed USING (page_id)
        )
        FROM stayed UNION ALL FROM renamed ORDER BY shard""",
    )


def _results(
    scratch: Scratch, state: IndexState, listing: Listing, digests: Relation, identified: Relation
) -> Relation:
    """Add to the known rows those of other copies, in origins that have not changed."""
    sought = scratch.table(
        "sought",
        f"""SELECT content FROM {digests} WHERE content NOT NULL UNION
        SELECT content FROM {listing.known} ANTI JOIN {listing.pages} USING (page_id, version)
        WHERE current AND content NOT NULL AND NOT is_rescan""",
    )
    return scratch.table(
        "results",
        f"""SELECT known.* REPLACE (coalesce(known.content, identified.content) AS content)
        FROM {listing.known} AS known LEFT JOIN {identified} AS identified USING (page_id)
        UNION ALL
        SELECT {PLANNED} FROM {state.stored} SEMI JOIN {sought} USING (content)
        ANTI JOIN {listing.known} USING (page_id) WHERE {bool(sought)}""",
    )


def _leaving(
    scratch: Scratch, context: RunContext, listing: Listing, scans: Relation, compared: Relation
) -> Relation:
    archive = context.archive
    is_sought, is_excluded = "true", "false"
    for name, patterns in {"included": archive.include, "excluded": archive.exclude}.items():
        if patterns:
            scratch.define(name, lambda source, patterns=patterns: matches(source, patterns))
    if archive.exclude:
        is_excluded = "excluded(source)"
    if archive.include:  # a page that was not looked for stays, unless another has its number
        is_sought = f"""(included(source) OR {is_excluded}
            OR (document, page) IN (SELECT (document, page) FROM {listing.pages}))"""
    return scratch.table(
        "leaving",
        f"""WITH unlisted AS (
            FROM {scans} ANTI JOIN {listing.pages} USING (page_id)
            WHERE {not context.options.is_partial}
        ), gone AS (
            SELECT page_id, shard, content, status, current, false AS is_listed,
                {is_excluded} AS is_excluded
            FROM unlisted ANTI JOIN {listing.kept} USING (origin)
            ANTI JOIN {listing.unchanged} USING (origin)
            ANTI JOIN (SELECT DISTINCT hides FROM {listing.hidden})
                ON hides = '' OR starts_with(document || '/', hides || '/')
            WHERE current AND {is_sought}
            UNION ALL
            SELECT page_id, shard, content, status, current, false, false FROM unlisted
            WHERE NOT current
            UNION ALL
            SELECT page_id, scans.shard, scans.content, status, current, true, false
            FROM {scans} AS scans JOIN {compared} USING (page_id) WHERE had_scan AND NOT is_same
        ), arrivals AS (
            SELECT content, count(*) AS arrivals FROM {compared} WHERE has_moved GROUP BY content
        ), staying AS (
            SELECT content FROM {scans} ANTI JOIN gone USING (page_id) WHERE current
        )
        SELECT gone.*, coalesce(has_moved, false) AS is_overwritten,
            row_number() OVER (PARTITION BY gone.content ORDER BY NOT current, gone.page_id)
                AS turn,
            arrivals NOT NULL OR coalesce(gone.content IN (FROM staying), false) AS is_elsewhere,
            current AND turn > coalesce(arrivals, 0) AND (NOT is_listed OR is_overwritten)
                AS is_lost
        FROM gone LEFT JOIN arrivals USING (content) LEFT JOIN {compared} USING (page_id)
        ORDER BY gone.shard""",
    )


def _old_version(table: str) -> str:
    """The part of a version that format 1 stored."""
    return f"split_part({table}.version, '|', 1)"


def _size(table: str) -> str:
    """What a scan keeps wherever it goes. The size of the book that holds it is no such thing."""
    return f"if({table}.frame > 0, 0, {table}.size)"
