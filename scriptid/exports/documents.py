"""An index's documents, each with hashes that change whenever its pages or their text do."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from scriptid.exports.folder.pending import PendingTranscripts
from scriptid.exports.target import Target
from scriptid.index import scans, sql

# When a row of `pages` changes in a way that its files show, one of these columns changes too.
PAGE_COLUMNS = (
    *("page_id", "document", "page", "item", "label", "canvas", "source", "time", "until"),
    *("status", "content", "model", "revision"),
)
TEXT_HASH_DIGITS = 14  # of a transcript's hexadecimal digest, so that it fits a 64-bit integer


class Document(NamedTuple):
    """A document of the index, with what is needed to tell whether its files are up to date."""

    name: str
    pages: int
    shards: Sequence[int]  # that hold its pages
    pages_hash: int  # the sum of its pages' hashes, which does not depend on their order
    texts_hash: int  # the same for their transcripts
    settings: str = ""  # a digest of whatever else decides its files, such as how `ocr` reads it
    shared_numbers: Sequence[int] = ()  # page numbers that several of its pages have


def list_documents(target: Target) -> list[Document]:
    """Return all documents of the index in order of name, from one pass over its tables.

    A transcript that waits in OUT counts in place of the one that the index has for its scan.
    """
    store = target.store
    pages = sql.sharded(store, "pages")
    columns = ", ".join(f'"{name}"' for name in PAGE_COLUMNS)
    text_digits = f"coalesce(pending.digest, transcript, '0')[:{TEXT_HASH_DIGITS}]"
    with sql.connect(store) as database:
        database.register("pending", PendingTranscripts(target.folder, store).digests())
        rows = database.sql(f"""
            WITH published AS (
                SELECT document, count(*) AS pages, list(DISTINCT shard) AS shards,
                    sum(hash({columns})) AS pages_hash, count(DISTINCT page) AS numbers
                FROM {pages} GROUP BY document
            ), stored AS (
                SELECT document, sum(hash(page_id, scan, size, analysis)) AS scans_hash,
                    sum(('0x' || {text_digits})::BIGINT) AS texts_hash
                FROM {scans.shown_sql(store)} LEFT JOIN pending USING (scan) GROUP BY document
            )
            SELECT document, pages, shards, pages_hash + coalesce(scans_hash, 0), texts_hash,
                numbers < pages AS repeats_a_number
            FROM published LEFT JOIN stored USING (document) ORDER BY document
        """).fetchall()
        any_repeats = any(repeats_a_number for *_, repeats_a_number in rows)
        shared_numbers = _shared_numbers(database, pages) if any_repeats else {}
    return [
        Document(
            name, count, shards, pages_hash, texts_hash, shared_numbers=shared_numbers.get(name, ())
        )
        for name, count, shards, pages_hash, texts_hash, _ in rows
    ]


def texts_hashes(pages: pa.Table) -> dict[str, int]:
    """Return each document's `texts_hash`, from a table that `load_pages` gave.

    This must agree with the SQL of `list_documents`. A run uses it to note the text that it has
    just exported, which may be newer than its plan.
    """
    sums = Counter[str]()
    documents = pages["document"].to_pylist()
    digests = pages["text_digest"].to_pylist()
    for document, digest in zip(documents, digests, strict=True):
        sums[document] += int(digest[:TEXT_HASH_DIGITS], 16) if digest else 0
    return sums


def _shared_numbers(database: sql.Database, pages: str) -> dict[str, list[int]]:
    """Return by document the numbers that several of its pages have, as an old index's may."""
    rows = database.sql(f"""
        SELECT document, list(page) FROM (
            SELECT document, page FROM {pages} GROUP BY ALL HAVING count(*) > 1
        ) GROUP BY document
    """)
    return dict(rows.fetchall())
