"""Cuts long lists into screens, with documents in the order in which people number them.

They are called screens because "page" always means a page of the archive.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from scriptid.explorer.database import Row, is_one_of, rows
from scriptid.index import sql

PagesInShards = Callable[[list[int]], str]  # gives the SQL of a table of pages, for some shards

CARDS = 36  # on a screen, one for each page
# For ORDER BY. Each number in a name is padded to ten digits, so that vol2 comes before vol10.
NATURAL_ORDER = r"""
    regexp_replace(regexp_replace(lower(document), '(\d+)', '000000000\1', 'g'),
        '0*(\d{10})', '\1', 'g'), document
"""


@dataclass(frozen=True)
class Screen:
    """The part of a list that is shown at once."""

    rows: list[Row]
    total: int  # rows in the whole list
    number: int  # from 1
    size: int  # rows on a full screen

    @property
    def last(self) -> int:
        return last_screen(self.total, self.size)


def last_screen(total: int, size: int) -> int:
    """Return the number of a list's last screen. An empty list has one too."""
    return max(ceil(total / size), 1)


def screen_of_few(
    database: sql.Database, pages: str, number: int, condition: str = "true"
) -> Screen:
    """Do as `screen_of_pages`, for a table of `pages` that is small enough to need no summary."""
    summary = f"(SELECT *, 1 AS page_count FROM {pages})"
    return screen_of_pages(database, summary, lambda _: pages, number, condition)


def screen_of_pages(
    database: sql.Database, summary: str, pages: PagesInShards, number: int, condition: str
) -> Screen:
    """Return a screen of the pages that meet a condition. A `number` past the end gives the last.

    `summary` is a small table in which each row stands for `page_count` pages. It tells which
    documents the screen has, so that only their shards are read and sorted.
    """
    database.execute(f"""
        CREATE TEMP TABLE counts AS
        SELECT document, list(shard) AS shards, sum(matches)::BIGINT AS matches
        FROM (
            SELECT document, shard, sum(page_count) AS matches FROM {summary}
            WHERE {condition} GROUP BY ALL
        ) GROUP BY document
    """)
    [(total,)] = database.sql("SELECT coalesce(sum(matches), 0) FROM counts").fetchall()
    number = min(number, last_screen(total, CARDS))
    start = (number - 1) * CARDS
    # `earlier` counts the matching pages in all the documents before this one.
    documents = rows(
        database,
        f"""
        SELECT *, (sum(matches) OVER (ORDER BY {NATURAL_ORDER}) - matches)::BIGINT AS earlier
        FROM counts QUALIFY earlier < {start + CARDS} AND earlier + matches > {start}
        ORDER BY earlier
        """,
    )
    if not documents:
        return Screen(rows=[], total=0, number=1, size=CARDS)
    shown = rows(
        database,
        f"""
        FROM {pages_of_documents(pages, documents)} WHERE {condition}
        ORDER BY {NATURAL_ORDER}, page LIMIT {CARDS} OFFSET {start - documents[0]["earlier"]}
        """,
    )
    return Screen(shown, total, number, CARDS)


def pages_of_documents(pages: PagesInShards, documents: list[Row]) -> str:
    """Return the SQL of the pages of some documents, each given with its `shards`."""
    shards = [shard for row in documents for shard in row["shards"]]
    is_named = is_one_of("document", *(row["document"] for row in documents))
    return f"(FROM {pages(shards)} WHERE {is_named})"
