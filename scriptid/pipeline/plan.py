"""Compares the archive's listing with the index's state. DuckDB holds both, and spills to disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index import shards, sql
from scriptid.index.changes import Changes
from scriptid.index.schema import PLACE, STATE
from scriptid.pipeline.job import Job
from scriptid.pipeline.listing import LISTED, Chunk, left_out
from scriptid.pipeline.work import Row

# Losing more of an archive of some size at once looks like a lost mount or a wrong prefix.
SUSPICIOUS_LOSS, SOME_SIZE = 0.1, 100
FETCH_ROWS = 2_000

_PLACE = ", ".join(PLACE.names)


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

    def __init__(self, job: Job, database: sql.Database, spool: Path) -> None:
        self.job, self.database, self.spool = job, database, spool
        self._numbers = count()
        self.add(left_out([]))
        if shards.shards_in(job.store, "state"):
            state = sql.parquet(job.store.url, "state/*.parquet", with_names=True)
        else:
            database.register("nothing", STATE.empty_table())
            state = "(SELECT *, '' AS filename FROM nothing)"
        database.execute(f"""
            CREATE TABLE state AS
            SELECT {_PLACE}, status, error, recipe, retry, current,
                parse_filename(filename, true)::INTEGER AS shard
            FROM {state}
        """)

    def add(self, chunk: Chunk) -> None:
        number = next(self._numbers)
        (self.spool / f"{number}.pages").write_bytes(chunk.pages)
        (self.spool / f"{number}.skipped").write_bytes(chunk.skipped)

    def given_up(self) -> dict[tuple[str, str], str]:
        """Return the cause for each document, by path and version, that is not to be opened."""
        rows = self.database.sql(
            "SELECT origin, version, error FROM state WHERE current AND unopened AND NOT retry"
        ).fetchall()
        return {} if self.job.options.retry_failed else {row[:2]: row[2] for row in rows}

    def make(self) -> Counts:
        self._settle_listing()
        self._decide()
        self._find_removed()
        self._assign_shards()
        return Counts(
            *self._row("""
                SELECT count(DISTINCT document), count(*), count(*) FILTER (NOT done),
                    count(*) FILTER (done AND NOT is_shown),
                    (SELECT count(*) FROM removed), (SELECT count(*) FROM skipped),
                    (SELECT count(*) FROM kept)
                FROM listing JOIN verdicts USING (page_id)
            """)
        )

    def refuse_accidents(self, counts: Counts) -> None:
        """Raise if the archive has no pages, or has lost more than its keeper would remove."""
        url = self.job.archive.url
        held, lost = self._row("""
            SELECT count(*), (SELECT count(*) FROM removed WHERE status = 'ok')
            FROM state WHERE current
        """)
        if held and self.job.options.allow_removals:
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
        self.database.execute(
            f"""CREATE TABLE shown AS SELECT {_PLACE}, $recipe AS recipe, shard
                FROM listing JOIN verdicts USING (page_id) WHERE done AND NOT is_shown
                ORDER BY shard""",
            {"recipe": self.job.method.settings.recipe},
        )
        touched = "SELECT shard FROM shown UNION SELECT shard FROM removed ORDER BY 1"
        for (shard,) in self.database.sql(touched).fetchall():
            shown = self._table(f"SELECT * EXCLUDE shard FROM shown WHERE shard = {shard}")
            removed = self._table(f"SELECT page_id FROM removed WHERE shard = {shard}")
            yield shard, Changes(shown=shown, removed=tuple(removed["page_id"].to_pylist()))

    def skipped_file(self) -> bytes:
        path = self.spool / "skipped.parquet"
        rows = self.database.sql("SELECT * FROM skipped ORDER BY ALL")
        rows.write_parquet(str(path), compression="zstd")
        return path.read_bytes()

    def skipped_reasons(self) -> list[tuple[str, int, str]]:
        """Return each reason with its number of files and one of them."""
        return self.database.sql(
            "SELECT reason, count(*), min(source) FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1"
        ).fetchall()

    def _settle_listing(self) -> None:
        pages, skipped = (sql.parquet(str(self.spool), f"*.{end}") for end in ("pages", "skipped"))
        self.database.execute(f"""
            CREATE TABLE listing AS SELECT {", ".join(LISTED.names)} FROM {pages};
            -- A page that two ways lead to still has one row.
            DELETE FROM listing
                WHERE rowid NOT IN (SELECT min(rowid) FROM listing GROUP BY page_id);
            -- A document that will not open today has not lost the pages that it had.
            CREATE TABLE kept AS SELECT origin, error FROM listing WHERE unopened AND origin IN
                (SELECT origin FROM state WHERE current AND status = 'ok');
            DELETE FROM listing WHERE origin IN (SELECT origin FROM kept);
            CREATE VIEW skipped AS SELECT * FROM {skipped} UNION ALL
                SELECT origin, 'would not open, and keeps its old pages: ' || error FROM kept;
        """)

    def _decide(self) -> None:
        # Hashes keep the join narrow enough for five million pages in little memory.
        self.database.execute(
            f"""
            CREATE TABLE verdicts AS
            SELECT page_id, shard, coalesce(usable, false) AS done,
                coalesce(is_failure, false) AS failed_before,
                coalesce(current AND found.place = listed.place, false) AS is_shown
            FROM (SELECT page_id, version, hash({_PLACE}) AS place FROM listing) AS listed
            LEFT JOIN (SELECT page_id, min(shard) AS shard FROM state GROUP BY 1) USING (page_id)
            LEFT JOIN (
                SELECT page_id, version, current, hash({_PLACE}) AS place,
                    status = 'failed' AS is_failure,
                    NOT (retry OR $retry_failed AND status = 'failed') AS usable
                FROM state WHERE recipe = $recipe
            ) AS found USING (page_id, version)
            """,
            {
                "recipe": self.job.method.settings.recipe,
                "retry_failed": self.job.options.retry_failed,
            },
        )

    def _find_removed(self) -> None:
        self.database.execute("""
            CREATE TABLE removed AS SELECT page_id, shard, source, status
            FROM state ANTI JOIN listing USING (page_id) ANTI JOIN kept USING (origin)
            WHERE current ORDER BY shard
        """)
        archive = self.job.archive
        if archive.include or archive.exclude:  # a page that was not looked for is not gone
            self.database.create_function("wanted", archive.wants, ["VARCHAR"], "BOOLEAN")
            self.database.execute("DELETE FROM removed WHERE NOT wanted(source)")

    def _assign_shards(self) -> None:
        sizes = dict.fromkeys(shards.shards_in(self.job.store, "state"), 0)
        sizes |= self.database.sql(
            "SELECT shard, count(DISTINCT page_id) FROM state GROUP BY 1"
        ).fetchall()
        [new] = self._row("SELECT count(*) FROM verdicts WHERE shard IS NULL")
        rows = [{"first": first, "shard": shard} for first, shard in openings(sizes, new)]
        schema = pa.schema({"first": pa.int64(), "shard": pa.int32()})
        self.database.register("openings", pa.Table.from_pylist(rows, schema))
        self.database.execute("""
            CREATE TABLE homes AS
            SELECT page_id, shard FROM verdicts WHERE shard NOT NULL AND NOT done
            UNION ALL
            SELECT page_id, openings.shard FROM (
                SELECT page_id, row_number() OVER (ORDER BY origin, document, page) - 1 AS number
                FROM listing SEMI JOIN (FROM verdicts WHERE shard IS NULL) USING (page_id)
            ) ASOF JOIN openings ON number >= first
        """)

    def _row(self, statement: str) -> tuple[Any, ...]:
        return self.database.sql(statement).fetchall()[0]

    def _table(self, statement: str) -> pa.Table:
        return self.database.sql(statement).to_arrow_table()


_TO_ANALYSE = """
    SELECT listing.*, homes.shard, failed_before
    FROM listing JOIN homes USING (page_id) JOIN verdicts USING (page_id)
"""


def openings(sizes: dict[int, int], new: int) -> Iterator[tuple[int, int]]:
    """Yield the number of the first new page that each shard takes, and that shard.

    The emptiest shards are topped up before any is started, so nothing ever needs compaction.
    """
    roomy = sorted((size, shard) for shard, size in sizes.items() if size < shards.SHARD_PAGES)
    unused = ((0, shard) for shard in count() if shard not in sizes)
    first = 0
    for size, shard in chain(roomy, unused):
        if first >= new:
            return
        yield first, shard
        first += shards.SHARD_PAGES - size
