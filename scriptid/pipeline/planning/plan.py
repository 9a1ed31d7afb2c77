"""What each listed page still needs, once it is known which scan it is."""

from collections.abc import Iterator
from dataclasses import dataclass

from scriptid.index.changes import Changes
from scriptid.index.schema import PLACE
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.identity import Identities
from scriptid.pipeline.planning.listing import Listing
from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.pipeline.planning.sharding import assign_shards
from scriptid.pipeline.planning.state import IndexState

# Losing more of an archive of some size at once looks like a lost mount or a wrong prefix.
SUSPICIOUS_LOSS, SOME_SIZE = 0.1, 100


@dataclass(frozen=True)
class Plan:
    """What a run has to do. Each relation has a row for a page, with its `shard`."""

    documents: int
    pages: int
    to_analyse: Relation
    away: Relation  # pages that cannot be read just now, with the `error`
    to_show: Relation  # stored results to put in a place; `is_stale` if the tables will differ
    to_vacate: Relation  # names whose scans are elsewhere
    to_remove: Relation  # scans that have left the archive
    refusal: str | None  # why the run must not go ahead

    def rearrangements(self) -> Iterator[tuple[int, Changes]]:
        """Yield the changes that need no analysis: pages that moved, came back or left."""
        for shard in sorted(
            self.to_show.shards() | self.to_vacate.shards() | self.to_remove.shards()
        ):
            vacated = self.to_vacate.ids(f"shard = {shard}")
            removed = self.to_remove.ids(f"shard = {shard} AND NOT is_listed")
            yield (
                shard,
                Changes(vacated=vacated, shown=self.to_show.in_shard(shard), removed=removed),
            )


def make_plan(
    scratch: Scratch, context: RunContext, state: IndexState, listing: Listing, found: Identities
) -> Plan:
    decisions = _decisions(scratch, context, found)
    homes = assign_shards(scratch, context.store, state.stored, listing.pages, decisions)
    joined = f"""{listing.pages} AS listed JOIN {decisions} AS decided USING (page_id)
        JOIN {homes} AS homes USING (page_id)"""
    work = f"""SELECT listed.* REPLACE (decided.error AS error), homes.shard, content,
        recipe, is_confirmed, failed_before, is_segmented FROM {joined}"""
    to_analyse = scratch.view("to_analyse", f"{work} WHERE NOT is_away AND NOT is_done")
    away = scratch.view("away", f"{work} WHERE is_away")
    # Until a page is known to hold the scan that it shows, it keeps that scan's version.
    to_show = scratch.table(
        "to_show",
        f"""SELECT {", ".join(PLACE.names)}, content, recipe, pin, donor, has_moved, is_stale, shard
        FROM (
            SELECT listed.* REPLACE (
                    if(is_confirmed, version, old_version) AS version,
                    if(is_confirmed, size, old_size) AS size,
                    if(is_confirmed, digest, NULL) AS digest),
                shown_content AS content, recipe, pin, donor, has_moved, is_stale, homes.shard
            FROM {joined} WHERE is_stale OR is_done AND digest IS DISTINCT FROM old_digest
        ) ORDER BY shard""",
    )
    to_vacate = scratch.view(
        "to_vacate",
        f"FROM {found.leaving} WHERE is_elsewhere AND NOT is_overwritten AND '~' NOT IN page_id",
    )
    to_remove = scratch.view("to_remove", f"FROM {found.leaving} WHERE is_lost")
    documents = listing.pages.value("count(DISTINCT document)")
    documents += listing.unchanged.value("coalesce(sum(documents), 0)")
    pages = len(listing.pages) + listing.unchanged.value("coalesce(sum(pages), 0)")
    pages = state.pages if context.options.is_partial else pages
    refusal = _refusal(context, state.pages, pages, listing, to_remove)
    return Plan(documents, pages, to_analyse, away, to_show, to_vacate, to_remove, refusal)


def _decisions(scratch: Scratch, context: RunContext, found: Identities) -> Relation:
    """Say for each page which result it is to show, and whether that is the one it should have."""
    # One large join or grouping a statement, as DuckDB cannot spill several within its limit.
    wanted = scratch.table(
        "wanted",
        f"""SELECT page.page_id, page.shard, page.scan, page.donor, page.error, is_away, has_moved,
            page.was_away, page.place, has_moved OR is_same AND NOT is_away AS is_confirmed,
            if(is_same, scan.content, page.content) AS content, scan.content AS shown_content,
            scan.version AS old_version, scan.size AS old_size, scan.digest AS old_digest,
            scan.recipe AS old_recipe, scan.pin AS old_pin, scan.shown_place, scan.is_shown,
            scan.pin NOT NULL AND scan.is_usable AND $pin::INTEGER IS NULL AS is_pinned,
            if(is_pinned, scan.recipe, $recipe) AS wanted_recipe,
            if(is_pinned, scan.pin, $pin::INTEGER) AS wanted_pin
        FROM {found.pages} AS page LEFT JOIN {found.scans} AS scan
            ON scan.page_id = page.scan AND scan.shard = page.donor""",
        recipe=context.settings.fingerprint,
        pin=context.pin,
    )
    offered = scratch.table(
        "offered",
        f"""SELECT wanted.page_id, recipe = wanted_recipe AND is_usable AS is_stored,
            recipe = wanted_recipe AND status = 'failed' AS has_failed,
            segmenter = $segmenter AS has_lines
        FROM {wanted} AS wanted JOIN {found.results} AS results
            ON results.page_id = wanted.scan AND results.shard = wanted.donor""",
        segmenter=context.model.segmenter,
    )
    stored = scratch.table(
        "has_results",
        f"SELECT page_id, bool_or(COLUMNS(* EXCLUDE page_id)) FROM {offered} GROUP BY page_id",
    )
    return scratch.table(
        "decisions",
        f"""SELECT wanted.*, coalesce(is_stored AND is_confirmed, false) AS is_done,
            coalesce(has_lines AND is_confirmed, false) AS is_segmented,
            coalesce(has_failed OR was_away, false) AS failed_before,
            if(is_stored, wanted_recipe, old_recipe) AS recipe,
            if(is_stored, wanted_pin, old_pin) AS pin,
            scan NOT NULL AND (has_moved OR NOT is_shown OR shown_place != place
                OR recipe != old_recipe OR pin IS DISTINCT FROM old_pin) AS is_stale
        FROM {wanted} AS wanted LEFT JOIN {stored} USING (page_id)""",
    )


def _refusal(
    context: RunContext, held: int, pages: int, listing: Listing, to_remove: Relation
) -> str | None:
    """Object if the archive has no pages, or has lost more than its keeper would remove."""
    url = context.archive.url
    lost = to_remove.value("count(*) FILTER (status = 'ok' AND NOT (is_excluded OR is_elsewhere))")
    if held and context.options.allow_removals:
        return None
    advice = "Nothing was removed. If the pages are meant to go, pass --allow-removals."
    if not pages and not listing.kept and not (held and listing.hidden):
        advice = advice if to_remove else "--dry-run says why each was skipped."
        return f"{url} has no pages, and {len(listing.skipped):,} other files or folders. {advice}"
    if held >= SOME_SIZE and lost > SUSPICIOUS_LOSS * held:
        return (
            f"{lost:,} of the index's {held:,} pages are no longer in {url}. "
            f"Is all of it mounted? {advice}"
        )
    return None
