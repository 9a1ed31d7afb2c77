"""The random sample of an index's pages, which lies in `accuracy.parquet`.

The file is the sampling frame: it has a row for every page that any draw could have chosen, with
its stratum, and the time at which it was drawn, if it was. A page is known by a key that is a hash
of its scan's digest, so it keeps its row through renames and new models. A page that has no row
came later, and the next draw puts it in a new cohort of strata.
"""

import secrets
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import pyarrow as pa

from scriptid.assessment.strata import Kind, Stratum, allocate, merge_kinds
from scriptid.errors import ScriptidError, UsageError
from scriptid.index import sql
from scriptid.index.answers import shown_answers_sql
from scriptid.index.corrections import log
from scriptid.index.corrections.log import PageLabels
from scriptid.index.queries.filters import DOUBTFUL_HANDWRITING, DOUBTFUL_SCRIPT
from scriptid.index.schema import from_parquet, to_parquet
from scriptid.storage.store import Store, retry_on_conflict

FILE = "accuracy.parquet"
FRAME = pa.schema(
    {
        "key": pa.uint64(),
        "cohort": pa.int32(),
        "script": pa.string(),
        "is_doubtful": pa.bool_(),
        "drawn": pa.string(),  # when. Null for a page that is not in the sample
    }
)
_KEY = "md5_number_lower(content)"
_STRATUM = "cohort, script, is_doubtful"


@dataclass(frozen=True)
class DrawnPage:
    """A page of the sample, at the place where the archive has it now."""

    content: str  # the digest of its scan
    shard: int
    page_id: str
    document: str
    page: int
    source: str
    stratum: Stratum
    drawn: str  # when
    truth: PageLabels  # what a person has said of it since then

    @property
    def is_checked(self) -> bool:
        return self.truth.script is not None


def draw(store: Store, size: int, seed: int | None = None) -> None:
    """Add `size` pages to the sample, or as many as are left."""
    if size < 1:
        raise UsageError("--draw takes a number of pages, such as 400.")
    if seed is None:
        seed = secrets.randbits(63)  # as many as DuckDB's BIGINT holds

    def attempt() -> None:
        data, tag = store.read_tagged(FILE)
        with sql.connect(store) as database:
            database.register("stored", _parse(store, data))
            database.execute("CREATE TEMP TABLE frame AS FROM stored")
            _create_pages_table(database, store)
            _add_cohort(database, size)
            _mark_drawn(database, size, seed)
            frame = database.sql(f"FROM frame ORDER BY {_STRATUM}, key").to_arrow_table()
        store.replace(FILE, to_parquet(frame.cast(FRAME)), tag)

    retry_on_conflict(attempt)


def drawn_pages(store: Store) -> list[DrawnPage]:
    """Return the sample's pages that the archive still has, in a random order that never changes.

    Several copies of one scan may each have been drawn. Each then appears, under the first copy's
    name.
    """
    # A correction from before the draw is no check. People correct what they see to be wrong, so
    # counting those would fill a half-checked sample with errors.
    corrections = log.load(store)
    return [
        DrawnPage(
            content=row["content"],
            shard=row["shard"],
            page_id=row["page_id"],
            document=row["document"],
            page=row["page"],
            source=row["source"],
            stratum=Stratum(row["cohort"], row["script"], row["is_doubtful"]),
            drawn=row["drawn"],
            truth=corrections.labels_of(row["content"], since=row["drawn"]),
        )
        for row in _drawn_rows(store)
    ]


def check_of(store: Store, content: str | None) -> PageLabels:
    """Return what people have said of a scan since it was drawn, or nothing if it never was."""
    with sql.connect(store) as database:
        database.register("sample", _drawn_part_of_frame(store, store.tag(FILE)))
        statement = (
            f"SELECT min(drawn) FROM sample, (SELECT ?::VARCHAR AS content) WHERE key = {_KEY}"
        )
        [(drawn,)] = database.execute(statement, [content]).fetchall()
    return log.load(store).labels_of(content, since=drawn) if content and drawn else PageLabels()


def stratum_sizes(store: Store) -> dict[Stratum, int]:
    """Count the pages that each stratum has now."""
    with sql.connect(store) as database:
        database.register("frame", _parse(store, store.read(FILE)))
        rows = database.sql(f"""
            SELECT {_STRATUM}, count(*)
            FROM (SELECT {_KEY} AS key FROM {sql.table(store, "pages")} WHERE content NOT NULL)
            JOIN (SELECT DISTINCT key, {_STRATUM} FROM frame) USING (key) GROUP BY ALL
        """).fetchall()
    return {Stratum(*stratum): pages for *stratum, pages in rows}


def _drawn_rows(store: Store) -> list[dict[str, Any]]:
    """Join the drawn rows of the frame with the pages that have those scans now.

    All copies of a scan get the time at which the first of them was drawn.
    """
    if not len(drawn := _drawn_part_of_frame(store, store.tag(FILE))):
        return []
    with sql.connect(store) as database:
        database.register("sample", drawn)
        rows = database.sql(f"""
            WITH pages AS (
                SELECT {_KEY} AS key, content, shard, page_id, document, page, source
                FROM {sql.sharded(store, "pages")} WHERE key IN (SELECT key FROM sample)
                QUALIFY row_number() OVER (PARTITION BY key ORDER BY document, page) = 1
            )
            SELECT pages.* EXCLUDE key, {_STRATUM}, min(drawn) OVER (PARTITION BY key) AS drawn
            FROM sample JOIN pages USING (key) ORDER BY key
        """)
        return rows.to_arrow_table().to_pylist()


@lru_cache(1)  # the whole file is large, and the web page asks often
def _drawn_part_of_frame(store: Store, _tag: str | None) -> pa.Table:
    """Return the rows of the frame that were drawn. `_tag` is the file's version, for the cache."""
    frame = _parse(store, store.read(FILE))
    return frame.filter(frame["drawn"].is_valid())


def _parse(store: Store, data: bytes | None) -> pa.Table:
    """Return the frame in a file's bytes, or an empty one if there is no file."""
    try:
        return from_parquet(data, FRAME)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise ScriptidError(
            f"{store.url}/{FILE} is damaged. Restore it from a backup, or delete it and draw a "
            "new sample."
        ) from error


def _create_pages_table(database: sql.Database, store: Store) -> None:
    """Make the temporary table `pages`, with a row for each scan that can be drawn.

    It has the scan's `key`, its number of `copies`, and the model's `script` and `is_doubtful`. All
    copies get the same of these, even if different models have analysed them.
    """
    database.execute(f"""
        CREATE TEMP TABLE pages AS
        SELECT {_KEY} AS key, min(script) AS script, count(*) AS copies,
            coalesce(bool_or({DOUBTFUL_SCRIPT} OR {DOUBTFUL_HANDWRITING}), false) AS is_doubtful
        FROM {shown_answers_sql(store)} WHERE status = 'ok' GROUP BY key
    """)
    [(scans, with_digest)] = database.sql("SELECT count(*), count(key) FROM pages").fetchall()
    if not scans or with_digest < scans:
        lack = "pages that lack their digest" if scans else "no page that could be read"
        raise ScriptidError(f"The index has {lack}. Run `scriptid index` first.")


def _add_cohort(database: sql.Database, size: int) -> None:
    """Add the pages that the table `frame` lacks, as a new cohort, with a row for each copy.

    `size` is that of the coming draw, which limits how many strata they can be divided into.
    """
    database.execute("CREATE TEMP TABLE new AS FROM pages ANTI JOIN frame USING (key)")
    counts = database.sql("SELECT script, is_doubtful, sum(copies) FROM new GROUP BY ALL")
    pages = {Kind(script, doubt): count for script, doubt, count in counts.fetchall()}
    [(cohort,)] = database.sql("SELECT coalesce(max(cohort), 0) + 1 FROM frame").fetchall()
    [(total,)] = database.sql("SELECT sum(copies) FROM pages").fetchall()
    [(drawn,)] = database.sql("SELECT count(drawn) FROM frame").fetchall()
    earlier_pages = total - sum(pages.values())
    sampled_as = merge_kinds(pages, size, drawn=drawn, earlier_pages=earlier_pages)
    for kind, merged in sampled_as.items():
        database.execute(
            """
            INSERT INTO frame SELECT unnest(repeat([key], copies)), ?, ?, ?, NULL
            FROM new WHERE script = ? AND is_doubtful = ?
            """,
            [cohort, merged.script, merged.is_doubtful, kind.script, kind.is_doubtful],
        )


def _mark_drawn(database: sql.Database, size: int, seed: int) -> None:
    """Choose `size` more rows of the table `frame` whose pages still exist, and mark them as drawn.

    `allocate` divides them among the strata. Within each, the choice goes by a hash with the
    `seed`.
    """
    database.execute(f"""
        CREATE TEMP VIEW present AS
        SELECT rowid AS row, key, {_STRATUM}, drawn FROM frame WHERE key IN (SELECT key FROM pages)
    """)
    pages = Counter[Stratum]()
    drawn = Counter[Stratum]()
    counts = database.sql(f"SELECT {_STRATUM}, count(*), count(drawn) FROM present GROUP BY ALL")
    for *stratum, in_all, in_sample in counts.fetchall():
        pages[Stratum(*stratum)] = in_all
        drawn[Stratum(*stratum)] = in_sample
    allocated = allocate(pages, drawn, size)
    wanted = [stratum._asdict() | {"pages": count} for stratum, count in allocated.items()]
    if not wanted:
        return
    database.register("wanted", pa.Table.from_pylist(wanted))
    database.execute(
        f"""
        UPDATE frame SET drawn = $now WHERE rowid IN (
            SELECT row FROM (
                SELECT *, row_number() OVER (PARTITION BY key ORDER BY row) AS copy FROM present
            ) JOIN wanted USING ({_STRATUM}) WHERE drawn IS NULL
            QUALIFY row_number() OVER (
                PARTITION BY {_STRATUM} ORDER BY md5(concat_ws(' ', key, copy, $seed))
            ) <= wanted.pages
        )
        """,
        {"now": datetime.now(UTC).isoformat(), "seed": seed},
    )
