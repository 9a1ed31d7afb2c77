"""What each page still needs, once it is known which scan it is, and that work cut into shards."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path

from scriptid.index import shards, sql
from scriptid.index.schema import PRESENT
from scriptid.jobs import Run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning import identity
from scriptid.pipeline.planning.listing import PAGES_FILE, UNVISITED_FILE, Listing
from scriptid.pipeline.planning.sharding import write_by_shard
from scriptid.pipeline.planning.workspace import Workspace, files_sql, open_workspace
from scriptid.pipeline.stages import digests, old_scans
from scriptid.storage.scratch import scratch_folder

# Losing more than this share of an index of some size looks like a lost mount or a wrong prefix.
SUSPICIOUS_LOSS = 0.1
SOME_SIZE = 100
# Of the pages that are screened, some are analysed in full, to estimate the misses.
CHECKED_SHARE = 0.01
MOST_CHECKED = 400

# The endings of a shard's files.
WORK = "work"
DEPARTURES = "departures"


@dataclass(frozen=True)
class Shard:
    """One shard's work. Its rows lie in files, since a plan may have a thousand shards."""

    context: RunContext = field(repr=False)
    number: int
    folder: Path
    pages: int  # to analyse, or that are away
    checks: int  # the most pages that are analysed in full although they pass the screen
    planned_at: float

    @property
    def name(self) -> str:
        return f"{self.number:05}"


@dataclass(frozen=True)
class Plan:
    listing: Listing
    refusal: str | None  # why the run must not go ahead
    shards: tuple[Shard, ...] = ()
    pages_to_analyse: int = 0
    pages_away: int = 0
    pages_moved: int = 0
    pages_stale: int = 0  # that need no analysis, but show an old name, number, label or result
    pages_removed: int = 0


def plan_pages(run: Run, listing: Listing) -> Plan:
    """Compare a listing with the index. This reads the digests of the pages that need it."""
    if not listing.has_news:
        return Plan(listing, _refusal(listing, lost=0))
    context = listing.context
    with open_workspace(context) as workspace:
        _load(workspace, listing)
        digests.load_saved(workspace, context.store)
        old_scans.find_digests(run, workspace, context)
        identity.find_places_in_question(workspace)
        digests.read_digests(run, workspace, context, identity.pages_to_read())
        run.progress.start("Planning")
        identity.compare_with_own_places(workspace, context)
        identity.find_vacated_places(workspace, listing)
        identity.find_moves(workspace)
        identity.find_departures(workspace)
        identity.name_changes(workspace)
        _decide(workspace, context)
        _list_work(workspace)
        return _sharded(workspace, listing, run.hold(scratch_folder()))


def _load(workspace: Workspace, listing: Listing) -> None:
    workspace.view("listed", f"FROM {files_sql(listing.folder, PAGES_FILE)}")
    workspace.view("unvisited", f"FROM {files_sql(listing.folder, UNVISITED_FILE)}")


def _decide(workspace: Workspace, context: RunContext) -> None:
    """Say which result each page is to show, and whether that is stored or has to be made."""
    key = context.settings.analysis_key
    others = "SELECT DISTINCT earlier.shard FROM matched WHERE earlier.analysis_key != $key"
    results = sql.sharded(context.store, "results", workspace.column(others, key=key))
    workspace.table(
        "decided",
        f"""SELECT matched.*, change IN ('unchanged', 'moved') AS is_confirmed,
            earlier.override_version NOT NULL AND NOT earlier.is_retried
                AND {not context.options.is_partial} AS keeps_override,
            NOT keeps_override AND (stored.scan NOT NULL
                OR earlier.analysis_key = $key AND NOT earlier.is_retried) IS TRUE AS is_stored,
            change != 'away' AND NOT (is_confirmed AND (keeps_override OR is_stored))
                AS needs_analysis,
            if(is_stored, $key, earlier.analysis_key) AS analysis_key,
            if(is_stored, $override::INTEGER, earlier.override_version) AS override_version
        FROM matched LEFT JOIN (
            SELECT shard, scan FROM {results}
            WHERE analysis_key = $key AND (status = 'ok' OR {not context.options.retry_failed})
        ) AS stored ON stored.shard = earlier.shard AND stored.scan = earlier.scan""",
        key=key,
        override=context.override_version,
    )


def _list_work(workspace: Workspace) -> None:
    """Make `work`: rows of `places` to store at once, with what an analysis needs to complete them.

    A row `is_stale` if the public tables will differ, and not only what the index knows of it.
    """
    workspace.table(
        "work",
        f"""FROM (
            SELECT listed.* EXCLUDE is_away REPLACE (
                    if(is_confirmed, version, coalesce(earlier.version, version)) AS version,
                    if(is_confirmed, size, coalesce(earlier.size, size)) AS size,
                    if(is_confirmed, place_hash, NULL) AS place_hash,
                    decided.error AS error),
                '{PRESENT}' AS presence, earlier.scan AS scan, earlier.replaces AS replaces,
                analysis_key, override_version, NULL::VARCHAR AS status,
                CASE
                    WHEN change = 'away' THEN decided.error
                    WHEN needs_analysis THEN earlier.last_error
                END AS last_error,
                listed.version AS listed_version, listed.size AS listed_size,
                listed.place_hash AS listed_hash,
                shard, earlier.shard AS from_shard, change, found_scan, is_confirmed,
                needs_analysis,
                coalesce(earlier.last_error NOT NULL OR earlier.is_retried, false) AS failed_before,
                earlier.scan NOT NULL AND (change = 'moved' OR earlier.presence != '{PRESENT}'
                    OR earlier.shown_place != {identity.SHOWN_PLACE}
                    OR earlier.analysis_key != analysis_key
                    OR earlier.override_version IS DISTINCT FROM override_version) AS is_stale,
                is_stale OR change = 'away' OR NOT needs_analysis AND (earlier.last_error NOT NULL
                    OR earlier.place_hash IS DISTINCT FROM listed.place_hash) AS needs_storing
            FROM listed JOIN decided USING (page_id)
        ) WHERE needs_analysis OR needs_storing""",
    )


_DEPARTURES = """
    SELECT shard, page_id, scan, new_presence AS presence FROM departures
    WHERE new_presence != departures.presence ORDER BY shard"""


def _sharded(workspace: Workspace, listing: Listing, folder: Path) -> Plan:
    context = listing.context
    sizes = _shard_sizes(workspace, context)
    work = workspace.batches("FROM work ORDER BY shard, listed_path, document, page")
    write_by_shard(work, folder, WORK, sizes)
    write_by_shard(workspace.batches(_DEPARTURES), folder, DEPARTURES, sizes)
    counts = _counts(workspace, folder)
    lost = "departures WHERE is_lost AND status = 'ok' AND NOT (is_excluded OR is_elsewhere)"
    return Plan(
        listing=listing,
        refusal=_refusal(listing, workspace.count(lost)),
        shards=tuple(_shards_of(counts, context, folder)),
        pages_to_analyse=sum(row["to_analyse"] for row in counts),
        pages_away=sum(row["away"] for row in counts),
        pages_moved=sum(row["moved"] for row in counts),
        pages_stale=sum(row["stale"] for row in counts),
        pages_removed=workspace.count("departures WHERE is_lost"),
    )


def _shards_of(counts: list[dict[str, int]], context: RunContext, folder: Path) -> Iterator[Shard]:
    """The checks of a screening are spread over the shards in proportion to their pages."""
    to_screen = sum(row["to_screen"] for row in counts)
    checked_share = min(CHECKED_SHARE, MOST_CHECKED / max(to_screen, 1))
    screened_before = 0
    for row in counts:
        screened = screened_before + row["to_screen"]
        yield Shard(
            context=context,
            number=row["shard"],
            folder=folder / str(row["shard"]),
            pages=row["to_analyse"] + row["away"],
            checks=ceil(checked_share * screened) - ceil(checked_share * screened_before),
            planned_at=time.monotonic(),
        )
        screened_before = screened


def _shard_sizes(workspace: Workspace, context: RunContext) -> dict[int, int]:
    sizes = dict.fromkeys(shards.all_shards(context.store), 0)
    if workspace.count("work WHERE shard IS NULL"):
        counted = workspace.arrow("SELECT shard, count(*) AS size FROM places GROUP BY shard")
        sizes |= {row["shard"]: row["size"] for row in counted.to_pylist()}
    return sizes


def _counts(workspace: Workspace, folder: Path) -> list[dict[str, int]]:
    """Count each shard's work, in the order in which to do it.

    Renumberings and removals come first, so that the tables are soon right about what is where.
    Shards that have only pages that failed before come last.
    """
    has_work = any(folder.glob(f"*/*.{WORK}"))
    work = files_sql(folder, f"*/*.{WORK}") if has_work else "work"
    return workspace.arrow(f"""
        SELECT shard, count(*) FILTER (needs_analysis) AS to_analyse,
            count(*) FILTER (needs_analysis AND is_confirmed) AS to_screen,
            count(*) FILTER (change = 'away') AS away, count(*) FILTER (change = 'moved') AS moved,
            count(*) FILTER (is_stale AND NOT needs_analysis) AS stale
        FROM (
            FROM {work} UNION ALL BY NAME
            SELECT DISTINCT shard, true AS needs_storing FROM ({_DEPARTURES})
        ) GROUP BY shard
        ORDER BY if(bool_or(needs_storing), to_analyse, NULL) NULLS LAST, bool_and(failed_before),
            shard
    """).to_pylist()


def _refusal(listing: Listing, lost: int) -> str | None:
    """Object if the archive has no pages, or has lost more than its keeper would remove."""
    context = listing.context
    url = context.archive.url
    held = listing.pages_indexed
    if context.options.is_partial or (held and context.options.allow_removals):
        return None
    advice = "Nothing was removed. If the pages are meant to go, pass --allow-removals."
    if not listing.pages and not (held and listing.documents_unopened):
        advice = advice if held else "--dry-run says why each was skipped."
        return f"{url} has no pages, and {listing.files_skipped:,} other files or folders. {advice}"
    if held >= SOME_SIZE and lost > SUSPICIOUS_LOSS * held:
        return (
            f"{lost:,} of the index's {held:,} pages are no longer in {url}. "
            f"Is all of it mounted? {advice}"
        )
    return None
