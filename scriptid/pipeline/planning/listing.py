"""What the archive holds, and the rows of the state that this bears on."""

from dataclasses import dataclass

from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.pipeline.planning.state import IndexState

# What the tables show of a page's place, beyond what its id is made of.
SHOWN_PLACE = "hash(page, item, label, canvas, time, until)"
# The columns of the state that planning needs.
PLANNED = f"""page_id, shard, document, page, source, frame, size, version, origin, unopened,
    digest, {SHOWN_PLACE} AS shown_place, content, replaces NOT NULL AS is_rescan, status,
    segmenter, recipe, retry, pin, current, is_usable"""


@dataclass(frozen=True)
class Found:
    """What walking the archive gave."""

    pages: Relation  # of the documents that were opened
    skipped: Relation  # with what each `hides`, if the listing could not look into it
    opened: Relation  # the origin and key of each document that was opened whole
    seen: Relation  # the keys of the settled documents, which were not opened


@dataclass(frozen=True)
class Listing:
    pages: Relation  # each once, without those of unchanged origins
    known: Relation  # the stored rows of those, and of the scans that may have taken their names
    unchanged: Relation  # the settled origins that are still there
    kept: Relation  # the origins that would not open, and keep their pages
    hidden: Relation  # where the listing could not look
    opened: Relation  # these two are the next run's `opened.parquet` and `skipped.parquet`
    skipped: Relation

    @property
    def unopened(self) -> int:
        """The number of documents and folders that could not be looked into."""
        others = f"FROM {self.hidden} ANTI JOIN {self.kept} ON source = origin"
        return self.kept.value(f"count(*) + (SELECT count(DISTINCT source) {others})")


def settle(scratch: Scratch, state: IndexState, found: Found) -> Listing:
    unchanged = scratch.table(
        "unchanged", f"FROM {state.settled} SEMI JOIN {found.seen} USING (key)"
    )
    has_news = bool(found.pages) or unchanged.value("coalesce(sum(pages), 0)") != state.pages
    known = scratch.table(
        "known",
        f"""SELECT {PLANNED} FROM {state.stored} WHERE {has_news} AND (
            page_id IN (SELECT page_id FROM {found.pages}) OR removed OR replaces NOT NULL
            OR origin NOT IN (SELECT origin FROM {unchanged}))""",
    )
    opened = scratch.view(
        "opened",
        f"""FROM (
            FROM {unchanged} UNION ALL
            SELECT origin, key, coalesce(documents, 0), coalesce(pages, 0), coalesce(digest, 0)
            FROM {found.opened} LEFT JOIN (
                SELECT origin, count(DISTINCT document) AS documents, count(*) AS pages,
                    bit_xor(digest) AS digest
                FROM {found.pages} GROUP BY origin
            ) USING (origin)
        ) QUALIFY count(*) OVER (PARTITION BY origin) = 1""",
    )
    kept = scratch.table(
        "kept",
        f"""SELECT origin, error FROM {found.pages} WHERE unopened
            AND origin IN (SELECT origin FROM {known} WHERE current AND NOT unopened)""",
    )
    chosen = "" if state.chosen is None else f"SEMI JOIN {state.chosen} USING (page_id)"
    # A page that two ways lead to still has one row.
    pages = scratch.table(
        "listed",
        f"""FROM {found.pages} {chosen} ANTI JOIN {kept} USING (origin)
        WHERE {found.pages}.rowid IN (SELECT min(rowid) FROM {found.pages} GROUP BY page_id)
            AND page_id NOT IN
                (SELECT page_id FROM {known} SEMI JOIN {unchanged} USING (origin) WHERE current)""",
    )
    hidden = scratch.view(
        "hidden", f"SELECT DISTINCT source, hides FROM {found.skipped} WHERE hides NOT NULL"
    )
    skipped = scratch.view(
        "skipped",
        f"""SELECT * EXCLUDE hides FROM {found.skipped}
        UNION ALL FROM {state.skipped} SEMI JOIN {unchanged} USING (origin)
        UNION ALL SELECT origin, 'would not open, and keeps its old pages: ' || error, NULL
        FROM {kept}""",
    )
    return Listing(pages, known, unchanged, kept, hidden, opened, skipped)
