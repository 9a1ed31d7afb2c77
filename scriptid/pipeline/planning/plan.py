"""Compares the archive's listing with the index's state. DuckDB holds both, and spills to disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index import sql
from scriptid.index.changes import Changes
from scriptid.index.schema import OPENED_FILE, PLACE, SKIPPED_FILE
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.listing import Chunk, left_out
from scriptid.pipeline.planning.maintenance import find_moved
from scriptid.pipeline.planning.sharding import assign_shards
from scriptid.pipeline.planning.state import IndexState
from scriptid.pipeline.stages.analysis import Row

# Losing more of an archive of some size at once looks like a lost mount or a wrong prefix.
SUSPICIOUS_LOSS, SOME_SIZE = 0.1, 100
FETCH_ROWS = 2_000


@dataclass(frozen=True)
class Counts:
    documents: int
    pages: int
    to_analyse: int
    to_show: int  # pages with a stored result, which the tables lack or have elsewhere
    to_remove: int
    skipped: int
    kept_unopened: int  # documents that would not open, whose pages stay as they were


class Plan:
    """Takes the listing in chunks, and then says what a run has to do."""

    def __init__(
        self, context: RunContext, database: sql.Database, spool: Path, is_thorough: bool
    ) -> None:
        self.context, self.database, self.spool = context, database, spool
        self.state = IndexState(context, database, is_thorough)
        self._numbers = count()
        self.add(left_out([]))

    def add(self, chunk: Chunk) -> None:
        number = next(self._numbers)
        for kind, data in chunk.files.items():
            (self.spool / f"{number}.{kind}").write_bytes(data)

    def make(self) -> Counts:
        self._settle_listing()
        if self.context.options.moved:
            find_moved(self.database)
        self._decide()
        self._find_removed()
        assign_shards(self.context.store, self.database)
        documents, pages, *more = self._row("""
            SELECT count(DISTINCT document) + (SELECT coalesce(sum(documents), 0) FROM unchanged),
                count(*) + (SELECT coalesce(sum(pages), 0) FROM unchanged),
                count(*) FILTER (NOT done), count(*) FILTER (done AND NOT is_shown),
                (SELECT count(*) FROM removed), (SELECT count(*) FROM skipped),
                (SELECT count(*) FROM kept)
            FROM listing JOIN verdicts USING (page_id)
        """)
        return Counts(documents, self._held() if self.context.options.is_partial else pages, *more)

    def refuse_accidents(self, counts: Counts) -> None:
        """Raise if the archive has no pages, or has lost more than its keeper would remove."""
        url = self.context.archive.url
        held, [lost] = self._held(), self._row("SELECT count(*) FROM removed WHERE status = 'ok'")
        if held and self.context.options.allow_removals:
            return
        advice = "Nothing was removed. If the pages are meant to go, pass --allow-removals."
        if not counts.pages and not counts.kept_unopened:
            raise ScriptidError(
                f"{url} has no pages, and {counts.skipped:,} other files or folders. "
                + (advice if counts.to_remove else "--dry-run says why each was skipped.")
            )
        if held >= SOME_SIZE and lost > SUSPICIOUS_LOSS * held:
            raise ScriptidError(
                f"{lost:,} of the index's {held:,} pages are no longer in {url}. "
                f"Is all of it mounted? {advice}"
            )

    def to_analyse(self) -> Iterator[Row]:
        """Yield the pages that need a result, shard by shard, with earlier failures last."""
        rows = f"{_TO_ANALYSE} ORDER BY failed_before, shard, origin, document, page"
        for batch in self.database.cursor().sql(rows).to_arrow_reader(FETCH_ROWS):
            yield from batch.to_pylist()

    def sample(self, size: int) -> list[Row]:
        rows = f"{_TO_ANALYSE} ORDER BY page_id LIMIT {size}"  # an id is a hash
        return self.database.sql(rows).to_arrow_table().to_pylist()

    def rearrangements(self) -> Iterator[tuple[int, Changes]]:
        """Yield the changes that need no analysis: pages that moved, came back or left."""
        self.database.execute(f"""
            CREATE TABLE shown AS SELECT {", ".join(PLACE.names)}, recipe, pin, shard
            FROM listing JOIN verdicts USING (page_id) WHERE done AND NOT is_shown ORDER BY shard
        """)
        touched = "SELECT shard FROM shown UNION SELECT shard FROM removed ORDER BY 1"
        for (shard,) in self.database.sql(touched).fetchall():
            shown = self._table(f"SELECT * EXCLUDE shard FROM shown WHERE shard = {shard}")
            removed = self._table(f"SELECT page_id FROM removed WHERE shard = {shard}")
            yield shard, Changes(shown=shown, removed=tuple(removed["page_id"].to_pylist()))

    def findings(self) -> dict[str, bytes]:
        """Return the files that say what the listing found, in the order to write them."""
        tables = (
            {}
            if self.context.options.is_partial
            else {SKIPPED_FILE: "skipped", OPENED_FILE: "opened"}
        )
        for name, table in tables.items():
            rows = self.database.sql(f"FROM {table} ORDER BY ALL")
            rows.write_parquet(str(self.spool / name), compression="zstd")
        return {name: (self.spool / name).read_bytes() for name in tables}

    def skipped_reasons(self) -> list[tuple[str, int, str]]:
        """Return each reason with its number of files and one of them."""
        return self.database.sql(
            "SELECT reason, count(*), min(source) FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1"
        ).fetchall()

    def _settle_listing(self) -> None:
        pages, skipped, opened = (
            sql.parquet(str(self.spool), f"*.{kind}") for kind in ("pages", "skipped", "opened")
        )
        self.database.execute(f"CREATE TABLE listing AS FROM {pages}")
        self.state.load()
        self.database.execute(f"""
            CREATE TABLE opened AS FROM (
                FROM unchanged UNION ALL
                SELECT origin, key, coalesce(documents, 0), coalesce(pages, 0), coalesce(digest, 0)
                FROM {opened} LEFT JOIN (
                    SELECT origin, count(DISTINCT document) AS documents, count(*) AS pages,
                        bit_xor(digest) AS digest
                    FROM listing GROUP BY origin
                ) USING (origin)
            ) QUALIFY count(*) OVER (PARTITION BY origin) = 1;
            -- A page that two ways lead to still has one row.
            DELETE FROM listing
                WHERE rowid NOT IN (SELECT min(rowid) FROM listing GROUP BY page_id);
            DELETE FROM listing WHERE page_id IN
                (SELECT page_id FROM state SEMI JOIN unchanged USING (origin) WHERE current);
            -- A document that will not open today has not lost the pages that it had.
            CREATE TABLE kept AS SELECT origin, error FROM listing WHERE unopened AND origin IN
                (SELECT origin FROM state WHERE current AND status = 'ok');
            DELETE FROM listing WHERE origin IN (SELECT origin FROM kept);
            CREATE VIEW skipped AS FROM {skipped} UNION ALL FROM skipped_before UNION ALL
                SELECT origin, 'would not open, and keeps its old pages: ' || error, NULL FROM kept;
        """)
        if self.context.options.is_partial:
            self.database.execute("""
                DELETE FROM listing WHERE page_id NOT IN
                    (SELECT page_id FROM listing JOIN chosen USING (page_id, version))
            """)

    def _decide(self) -> None:
        method = self.context.method
        self.database.execute(
            """
            CREATE TABLE verdicts AS
            WITH wanted AS (
                SELECT page_id, version, listing.digest, coalesce(pinned.recipe, $recipe) AS recipe,
                    coalesce(pinned.pin, $pin::INTEGER) AS pin
                FROM listing LEFT JOIN (
                    FROM state WHERE pin NOT NULL AND is_usable AND $pin::INTEGER IS NULL
                ) AS pinned USING (page_id, version)
            ), known AS (
                SELECT page_id, min(shard) AS shard,
                    any_value(version) FILTER (segmenter = $segmenter) AS segmented
                FROM state GROUP BY page_id
            )
            SELECT page_id, known.shard, recipe, wanted.pin, coalesce(is_usable, false) AS done,
                coalesce(status = 'failed', false) AS failed_before,
                coalesce(segmented = version, false) AS is_segmented,
                coalesce(current AND state.digest = wanted.digest, false)
                    AND state.pin IS NOT DISTINCT FROM wanted.pin AS is_shown
            FROM wanted LEFT JOIN known USING (page_id)
            LEFT JOIN state USING (page_id, version, recipe)
            """,
            {"recipe": method.settings.recipe, "pin": method.pin, "segmenter": method.segmenter},
        )

    def _find_removed(self) -> None:
        self.database.execute(f"""
            CREATE TABLE removed AS SELECT page_id, shard, source, status
            FROM state ANTI JOIN listing USING (page_id) ANTI JOIN kept USING (origin)
                ANTI JOIN unchanged USING (origin)
            WHERE current AND {not self.context.options.is_partial} ORDER BY shard
        """)
        archive = self.context.archive
        if archive.include or archive.exclude:  # a page that was not looked for is not gone
            self.database.create_function("wanted", archive.wants, ["VARCHAR"], "BOOLEAN")
            self.database.execute("DELETE FROM removed WHERE NOT wanted(source)")

    def _held(self) -> int:
        return self._row("SELECT coalesce(sum(pages), 0) FROM held")[0]

    def _row(self, statement: str) -> tuple[Any, ...]:
        return self.database.sql(statement).fetchall()[0]

    def _table(self, statement: str) -> pa.Table:
        return self.database.sql(statement).to_arrow_table()


_TO_ANALYSE = """
    SELECT listing.*, homes.shard, failed_before, is_segmented
    FROM listing JOIN homes USING (page_id) JOIN verdicts USING (page_id)
"""
