"""What the archive holds, and the rows of the state that this bears on."""

from dataclasses import dataclass

from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.pipeline.planning.state import IndexState


@dataclass(frozen=True)
class Found:
    """What walking the archive gave."""

    pages: Relation  # of the documents that were opened
    skipped: Relation
    opened: Relation  # the origin and key of each of those documents
    seen: Relation  # the keys of the settled documents, which were not opened


@dataclass(frozen=True)
class Listing:
    pages: Relation  # each once, without those of unchanged origins
    known: Relation  # the stored rows of those pages, and of the pages that were not found
    unchanged: Relation  # the settled origins that are still there
    kept: Relation  # the origins that would not open, and keep their pages
    opened: Relation  # these two are the next run's `opened.parquet` and `skipped.parquet`
    skipped: Relation


def settle(scratch: Scratch, state: IndexState, found: Found) -> Listing:
    unchanged = scratch.table(
        "unchanged", f"FROM {state.settled} SEMI JOIN {found.seen} USING (key)"
    )
    has_news = bool(found.pages) or unchanged.value("coalesce(sum(pages), 0)") != state.pages
    known = scratch.table(
        "known",
        f"""SELECT page_id, source, size, version, origin, digest, status, segmenter, recipe, pin,
            current, is_usable, shard
        FROM {state.stored} WHERE {has_news} AND (page_id IN (SELECT page_id FROM {found.pages})
            OR current AND origin NOT IN (SELECT origin FROM {unchanged}))""",
    )
    opened = scratch.table(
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
            AND origin IN (SELECT origin FROM {known} WHERE current AND status = 'ok')""",
    )
    chosen = "" if state.chosen is None else f"SEMI JOIN {state.chosen} USING (page_id, version)"
    # A page that two ways lead to still has one row.
    pages = scratch.table(
        "listed",
        f"""FROM {found.pages} {chosen} ANTI JOIN {kept} USING (origin)
        WHERE {found.pages}.rowid IN (SELECT min(rowid) FROM {found.pages} GROUP BY page_id)
            AND page_id NOT IN
                (SELECT page_id FROM {known} SEMI JOIN {unchanged} USING (origin) WHERE current)""",
    )
    skipped = scratch.view(
        "skipped",
        f"""FROM {found.skipped}
        UNION ALL FROM {state.skipped} SEMI JOIN {unchanged} USING (origin)
        UNION ALL SELECT origin, 'would not open, and keeps its old pages: ' || error, NULL
        FROM {kept}""",
    )
    return Listing(pages, known, unchanged, kept, opened, skipped)
