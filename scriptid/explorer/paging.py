"""Cuts long lists into screens, with documents in the order in which people number them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from scriptid.explorer.site import Row, is_one_of, rows
from scriptid.index import sql

Pages = Callable[[list[int]], str]  # gives the SQL of a table of pages, for some shards

CARDS = 36
_EUROPEAN = re.compile("[\0-\u052f\u1e00-\u206f]+")  # Latin, Greek, Cyrillic and punctuation
# Numbers are padded to ten digits, so that vol2 comes before vol10.
NATURAL = r"""
    regexp_replace(regexp_replace(lower(document), '(\d+)', '000000000\1', 'g'),
        '0*(\d{10})', '\1', 'g'), document
"""


@dataclass(frozen=True)
class Screen:
    rows: list[Row]
    total: int
    number: int  # from 1
    size: int

    @property
    def last(self) -> int:
        return max(ceil(self.total / self.size), 1)


def screen_of_few(database: sql.Database, pages: str, condition: str, number: int) -> Screen:
    """For pages that are few enough to be read twice."""
    counted = f"(SELECT *, 1 AS n FROM {pages})"
    return screen_of_pages(database, counted, lambda _: pages, condition, number)


def screen_of_pages(
    database: sql.Database, summary: str, pages: Pages, condition: str, number: int
) -> Screen:
    """Count by document first, so that only the shards of one screen are read and sorted."""
    database.execute(f"""
        CREATE TEMP TABLE counts AS SELECT document, list(shard) AS shards, sum(n)::BIGINT AS n
        FROM (SELECT document, shard, sum(n) AS n FROM {summary} WHERE {condition} GROUP BY ALL)
        GROUP BY document
    """)
    [(total,)] = database.sql("SELECT coalesce(sum(n), 0) FROM counts").fetchall()
    number = min(number, Screen([], total, number, CARDS).last)
    start = (number - 1) * CARDS
    documents = rows(
        database,
        f"""
        SELECT *, (sum(n) OVER (ORDER BY {NATURAL}) - n)::BIGINT AS earlier FROM counts
        QUALIFY earlier < {start + CARDS} AND earlier + n > {start} ORDER BY earlier
        """,
    )
    if not documents:
        return Screen([], 0, 1, CARDS)
    found = rows(
        database,
        f"""
        FROM {among(pages, documents)} WHERE {condition}
        ORDER BY {NATURAL}, page LIMIT {CARDS} OFFSET {start - documents[0]["earlier"]}
        """,
    )
    return Screen(found, total, number, CARDS)


def among(pages: Pages, documents: list[Row]) -> str:
    """Return the SQL of the pages of some documents, each given with its `shards`."""
    shards = [shard for row in documents for shard in row["shards"]]
    names = is_one_of("document", *(row["document"] for row in documents))
    return f"(FROM {pages(shards)} WHERE {names})"


def name_contains(part: str, *columns: str) -> str:
    """Return the condition that a name holds `part`, whatever its case and accents."""
    if not (part := part.strip()):
        return "true"
    # DuckDB strips every mark, and in most other scripts a mark spells another word.
    is_european = _EUROPEAN.fullmatch(part)
    plain = "strip_accents" if is_european else "nfc_normalize"

    def folded(text: str) -> str:
        # A capital has two small forms in these: Greek's final sigma, the dotless i, and ss.
        small = f"{plain}(lower({text}))"
        return f"replace(replace(replace({small}, '\u03c2', '\u03c3'), '\u0131', 'i'), 'ß', 'ss')"

    tests = (f"contains({folded(column)}, {folded(sql.literals([part]))})" for column in columns)
    return f"({' OR '.join(tests)})"
