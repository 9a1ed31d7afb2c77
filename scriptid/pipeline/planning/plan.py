"""Decides what each page needs, once `identity` has said which scan it is, and plans the shards."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path

from scriptid.index import shards, sql
from scriptid.index.schema import PRESENT
from scriptid.jobs import Run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning import digests, identity, old_scans
from scriptid.pipeline.planning.listing import PAGES_FILE, UNVISITED_FILE, Listing
from scriptid.pipeline.planning.sharding import write_by_shard
from scriptid.pipeline.planning.workspace import Workspace, files_sql, open_workspace
from scriptid.storage.scratch import scratch_folder

# A run that would remove more than this share of an index is refused, since that looks like a lost
# mount or a wrong prefix. A small index may lose any share.
SUSPICIOUS_LOSS = 0.1
FEWEST_PAGES_GUARDED = 100
# This share of the pages that pass --screen is analysed in full, to estimate what it misses.
CHECKED_SHARE = 0.01
MOST_CHECKED = 400

# The extensions of the two kinds of file in a shard's folder.
WORK = "work"
DEPARTURES = "departures"


@dataclass(frozen=True)
class ShardPlan:
    """One shard's work. Its rows lie in files, since a plan may have a thousand shards."""

    context: RunContext = field(repr=False)
    number: int
    folder: Path
    pages: int  # those to analyse, and those that cannot be read just now
    checks: int  # the most pages that are analysed in full although they pass the screen
    planned_at: float  # by `time.monotonic`

    @property
    def name(self) -> str:
        return f"{self.number:05}"


@dataclass(frozen=True)
class Plan:
    """All that a run has to do: its shards, in the order in which to start them, and counts."""

    listing: Listing
    refusal: str | None  # why the run must not go ahead
    shards: tuple[ShardPlan, ...] = ()
    pages_to_analyse: int = 0
    pages_away: int = 0  # that cannot be read just now
    pages_moved: int = 0
    pages_stale: int = 0  # that need no analysis, but show an old name, number, label or result
    pages_removed: int = 0


def plan_pages(run: Run, listing: Listing) -> Plan:
    """Compare a listing with the index, and return the plan.

    On the way, workers read the digests of changed pages, and scans from format 1 are given theirs.
    """
    if not listing.has_changes:
        return Plan(listing, _refusal(listing, lost=0))
    context = listing.context
    with open_workspace(context) as workspace:
        _load(workspace, listing)
        digests.load_saved(workspace, context.store)
        old_scans.find_digests(run, workspace, context)
        identity.find_old_places(workspace)
        digests.read_digests(run, workspace, context, identity.pages_to_read())
        run.progress.start("Planning")
        identity.compare_with_own_places(workspace, context)
        identity.find_left_places(workspace, listing)
        identity.find_moves(workspace)
        identity.find_departures(workspace)
        identity.name_changes(workspace)
        _decide(workspace, context)
        _list_work(workspace)
        return _write_plan(workspace, listing, run.hold(scratch_folder()))


def _load(workspace: Workspace, listing: Listing) -> None:
    """Make the listing's files known as `listed` and `unvisited`."""
    workspace.view("listed", f"FROM {files_sql(listing.folder, PAGES_FILE)}")
    workspace.view("unvisited", f"FROM {files_sql(listing.folder, UNVISITED_FILE)}")


def _decide(workspace: Workspace, context: RunContext) -> None:
    """Make `decided`, which adds to `matched` the result that each page is to show.

    - `is_confirmed`: the page is known to hold the scan of its `earlier` record.
    - `keeps_override`: it has a result from --only-* or --screen, which this run leaves alone.
    - `is_stored`: its scan already has a result under this run's settings.
    - `needs_analysis`: it can be read, but its scan is unconfirmed or has no result to show.
    """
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
    """Make `work`, with a row for each page that `needs_analysis` or `needs_storing`.

    Each has the columns of `places`, ready to be stored before any analysis. Until then, a page
    whose scan is unconfirmed keeps its old version and size. The new ones wait in the `listed_`
    columns.

    A row `is_stale` if storing it changes the public tables. It also `needs_storing` if only the
    index's own record changes, as when a file was touched.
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


# The places whose presence changes.
_DEPARTURES = """
    SELECT shard, page_id, scan, new_presence AS presence FROM departures
    WHERE new_presence != departures.presence ORDER BY shard"""


def _write_plan(workspace: Workspace, listing: Listing, folder: Path) -> Plan:
    """Write each shard's work and departures below `folder`, and return the plan."""
    context = listing.context
    sizes = _shard_sizes(workspace, context)
    work = workspace.batches("FROM work ORDER BY shard, listed_path, document, page")
    write_by_shard(work, folder, WORK, sizes)
    write_by_shard(workspace.batches(_DEPARTURES), folder, DEPARTURES, sizes)
    counts = _count_work(workspace, folder)
    lost = "departures WHERE is_lost AND status = 'ok' AND NOT (is_excluded OR is_elsewhere)"
    return Plan(
        listing=listing,
        refusal=_refusal(listing, workspace.count(lost)),
        shards=tuple(_shard_plans(counts, context, folder)),
        pages_to_analyse=sum(row["to_analyse"] for row in counts),
        pages_away=sum(row["away"] for row in counts),
        pages_moved=sum(row["moved"] for row in counts),
        pages_stale=sum(row["stale"] for row in counts),
        pages_removed=workspace.count("departures WHERE is_lost AND is_repaired IS NOT TRUE"),
    )


def _shard_plans(
    counts: list[dict[str, int]], context: RunContext, folder: Path
) -> Iterator[ShardPlan]:
    """Yield a plan for each row of counts.

    The full analyses that check a screening are spread over the shards in proportion to their
    pages. The running total is rounded, so that the shards' numbers add up to the whole.
    """
    to_screen = sum(row["to_screen"] for row in counts)
    checked_share = min(CHECKED_SHARE, MOST_CHECKED / max(to_screen, 1))
    screened_before = 0
    for row in counts:
        screened = screened_before + row["to_screen"]
        yield ShardPlan(
            context=context,
            number=row["shard"],
            folder=folder / str(row["shard"]),
            pages=row["to_analyse"] + row["away"],
            checks=ceil(checked_share * screened) - ceil(checked_share * screened_before),
            planned_at=time.monotonic(),
        )
        screened_before = screened


def _shard_sizes(workspace: Workspace, context: RunContext) -> dict[int, int]:
    """Return how many places each shard has. They are counted only if new pages need a shard."""
    sizes = dict.fromkeys(shards.all_shards(context.store), 0)
    if workspace.count("work WHERE shard IS NULL"):
        counted = workspace.arrow("SELECT shard, count(*) AS size FROM places GROUP BY shard")
        sizes |= {row["shard"]: row["size"] for row in counted.to_pylist()}
    return sizes


def _count_work(workspace: Workspace, folder: Path) -> list[dict[str, int]]:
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
    """Return why the run must stop, if the archive has no pages or has `lost` suspiciously many."""
    context = listing.context
    url = context.archive.url
    indexed = listing.pages_indexed
    if context.options.is_partial or (indexed and context.options.allow_removals):
        return None
    advice = "Nothing was removed. If the pages are meant to go, pass --allow-removals."
    if not listing.pages and not (indexed and listing.documents_unopened):
        advice = advice if indexed else "--dry-run says why each was skipped."
        return f"{url} has no pages, and {listing.files_skipped:,} other files or folders. {advice}"
    if indexed >= FEWEST_PAGES_GUARDED and lost > SUSPICIOUS_LOSS * indexed:
        return (
            f"{lost:,} of the index's {indexed:,} pages are no longer in {url}. "
            f"Is all of it mounted? {advice}"
        )
    return None
