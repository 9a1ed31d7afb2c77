"""Compares the archive's listing with the index's state."""

from collections.abc import Iterator
from dataclasses import dataclass

from scriptid.index.changes import Changes
from scriptid.index.schema import PLACE
from scriptid.pipeline.context import RunContext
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
    to_show: Relation  # pages with a stored result, which the tables lack or have elsewhere
    to_remove: Relation
    moved: Relation  # with --moved: pages whose `old` version is taken for their new one
    refusal: str | None  # why the run must not go ahead

    def rearrangements(self) -> Iterator[tuple[int, Changes]]:
        """Yield the changes that need no analysis: pages that moved, came back or left."""
        for shard in sorted(self.to_show.shards() | self.to_remove.shards()):
            removed = self.to_remove.in_shard(shard)["page_id"].to_pylist()
            yield shard, Changes(shown=self.to_show.in_shard(shard), removed=tuple(removed))


def make_plan(scratch: Scratch, context: RunContext, state: IndexState, listing: Listing) -> Plan:
    moved = _moved(scratch, listing, context.options.moved)
    decisions = _decisions(scratch, context, listing, moved)
    both = f"{listing.pages} JOIN {decisions} USING (page_id)"
    homes = assign_shards(scratch, context.store, state.stored, listing.pages, decisions)
    to_analyse = scratch.view(
        "to_analyse",
        f"""SELECT {listing.pages}.*, {homes}.shard, failed_before, is_segmented
        FROM {both} JOIN {homes} USING (page_id) WHERE NOT done""",
    )
    to_show = scratch.table(
        "to_show",
        f"""SELECT {", ".join(PLACE.names)}, recipe, pin, shard FROM {both}
        WHERE done AND NOT is_shown ORDER BY shard""",
    )
    documents = listing.pages.value("count(DISTINCT document)")
    documents += listing.unchanged.value("coalesce(sum(documents), 0)")
    pages = len(listing.pages) + listing.unchanged.value("coalesce(sum(pages), 0)")
    pages = state.pages if context.options.is_partial else pages
    to_remove = _removed(scratch, context, listing)
    refusal = _refusal(context, state.pages, pages, listing, to_remove)
    return Plan(documents, pages, to_analyse, to_show, to_remove, moved, refusal)


def _refusal(
    context: RunContext, held: int, pages: int, listing: Listing, to_remove: Relation
) -> str | None:
    """Object if the archive has no pages, or has lost more than its keeper would remove."""
    url, lost = context.archive.url, to_remove.value("count(*) FILTER (status = 'ok')")
    if held and context.options.allow_removals:
        return None
    advice = "Nothing was removed. If the pages are meant to go, pass --allow-removals."
    if not pages and not listing.kept:
        advice = advice if to_remove else "--dry-run says why each was skipped."
        return f"{url} has no pages, and {len(listing.skipped):,} other files or folders. {advice}"
    if held >= SOME_SIZE and lost > SUSPICIOUS_LOSS * held:
        return (
            f"{lost:,} of the index's {held:,} pages are no longer in {url}. "
            f"Is all of it mounted? {advice}"
        )
    return None


def _moved(scratch: Scratch, listing: Listing, is_moved: bool) -> Relation:
    # A ZIP member's version is its checksum, which a copy keeps.
    return scratch.table(
        "moved",
        f"""SELECT DISTINCT page_id, shard, known.version AS old, listed.version
        FROM {listing.known} AS known JOIN {listing.pages} AS listed USING (page_id, size)
        WHERE {is_moved} AND old != listed.version AND size > 0
            AND listed.version NOT LIKE '%crc%' ORDER BY shard""",
    )


def _decisions(
    scratch: Scratch, context: RunContext, listing: Listing, moved: Relation
) -> Relation:
    """Say for each listed page which result it is to show, and whether the index has that."""
    return scratch.table(
        "decisions",
        f"""WITH results AS (
            SELECT known.* REPLACE (coalesce(moved.version, known.version) AS version)
            FROM {listing.known} AS known LEFT JOIN {moved} AS moved USING (page_id)
        ), wanted AS (
            SELECT page_id, version, listed.digest, coalesce(pinned.recipe, $recipe) AS recipe,
                coalesce(pinned.pin, $pin::INTEGER) AS pin
            FROM {listing.pages} AS listed LEFT JOIN (
                FROM results WHERE pin NOT NULL AND is_usable AND $pin::INTEGER IS NULL
            ) AS pinned USING (page_id, version)
        ), pages AS (
            SELECT page_id, min(shard) AS shard,
                any_value(version) FILTER (segmenter = $segmenter) AS segmented
            FROM results GROUP BY page_id
        )
        SELECT page_id, pages.shard, recipe, wanted.pin, coalesce(is_usable, false) AS done,
            coalesce(status = 'failed', false) AS failed_before,
            coalesce(segmented = version, false) AS is_segmented,
            coalesce(current AND results.digest = wanted.digest, false)
                AND results.pin IS NOT DISTINCT FROM wanted.pin AS is_shown
        FROM wanted LEFT JOIN pages USING (page_id)
        LEFT JOIN results USING (page_id, version, recipe)""",
        recipe=context.settings.fingerprint,
        pin=context.pin,
        segmenter=context.model.segmenter,
    )


def _removed(scratch: Scratch, context: RunContext, listing: Listing) -> Relation:
    archive, condition = context.archive, f"current AND {not context.options.is_partial}"
    if archive.include or archive.exclude:  # a page that was not looked for is not gone
        scratch.database.create_function("wanted", archive.wants, ["VARCHAR"], "BOOLEAN")
        condition += " AND wanted(source)"
    return scratch.table(
        "to_remove",
        f"""SELECT page_id, shard, status
        FROM {listing.known} ANTI JOIN {listing.pages} USING (page_id)
            ANTI JOIN {listing.kept} USING (origin) ANTI JOIN {listing.unchanged} USING (origin)
        WHERE {condition} ORDER BY shard""",
    )
