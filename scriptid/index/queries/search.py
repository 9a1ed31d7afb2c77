"""Searches the text that OCR has read. It uses Arrow and NumPy, since DuckDB is slow to import."""

import functools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypedDict, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scriptid.errors import UsageError
from scriptid.index.manifest import open_index
from scriptid.index.readers.parts import read_each
from scriptid.index.schema import BOX, PAGE_KEY
from scriptid.index.text.folding import fold, is_hyphenated
from scriptid.index.text.matching import Phrase, within
from scriptid.index.text.table import TEXT
from scriptid.patterns import matches
from scriptid.scripts import parse_scripts, variants_of
from scriptid.storage.store import Location, Store

COLUMNS = [*PAGE_KEY, "order", *BOX, "script", "language", "text", "confidence", "engine"]
ROWS = pa.schema([*map(TEXT.field, COLUMNS), ("shard", pa.int32())])
SORTED_IN_MEMORY = 200_000  # lines. DuckDB sorts a larger result, on disk
SORTING_MEMORY = "300MB"  # DuckDB's limit for that
_NO_ROWS = pa.Table.from_batches([], ROWS)
_ORDER = ("document", "page", "page_id", "order")

_ReadColumns = Callable[[list[str]], pa.Table]  # reads some columns of one row group of a file


class SearchFilters(TypedDict, total=False):
    """The keywords of `search`. A line must pass all that are given, and None means not given."""

    script: str | Iterable[str] | None  # the line's, or that of one of its words
    language: str | Iterable[str] | None  # likewise, as ISO 639-3 codes
    document: str | Iterable[str] | None  # shell patterns
    partial: bool  # also find the text inside longer words


@dataclass(frozen=True)
class Hits:
    """Some of the lines that match a search, and how many match in all."""

    rows: pa.Table  # the lines that were asked for, with their `shard`
    lines: int  # how many lines match
    pages: int  # how many pages they are on


@contextmanager
def stream_search(
    index: Location, text: str, **filters: Unpack[SearchFilters]
) -> Iterator[pa.RecordBatchReader]:
    """Give the rows of `search` in batches, so that a large result need not fit in memory."""
    store = open_index(index)[0]
    searcher = _Searcher(text, filters, limit=None)
    tables = (hits.rows for hits in read_each(store, "text", searcher.in_file))
    held = []
    for table in tables:
        held.append(table)
        if sum(map(len, held)) > SORTED_IN_MEMORY:
            break
    else:  # all hits fit in memory
        yield _sorted(held).select(COLUMNS).to_reader()
        return
    from scriptid.index import sql  # DuckDB is slow to import, but can sort on disk

    with sql.connect(store, memory_limit=SORTING_MEMORY) as database:
        database.from_arrow(_NO_ROWS).create("hits")
        for table in chain(held, tables):
            database.from_arrow(table).insert_into("hits")
        rows = database.sql(
            'SELECT * EXCLUDE shard FROM hits ORDER BY document, page, page_id, "order"'
        )
        yield rows.to_arrow_reader(sql.BATCH_ROWS)


def search(
    index: Location, text: str, *, limit: int | None = None, **filters: Unpack[SearchFilters]
) -> pa.Table:
    """Return the lines that hold a word or a phrase, or a part of it, in reading order.

    Case, accents, punctuation and the Unicode form make no difference.
    """
    return find_hits(open_index(index)[0], text, limit=limit, **filters).rows.select(COLUMNS)


def find_hits(
    store: Store,
    text: str,
    *,
    offset: int = 0,
    limit: int | None = None,
    **filters: Unpack[SearchFilters],
) -> Hits:
    """Return up to `limit` rows of `search` after the first `offset`, with the total counts."""
    if min(offset, limit or 0) < 0:
        raise UsageError("A limit or an offset cannot be negative.")
    searcher = _Searcher(text, filters, None if limit is None else offset + limit)
    found = [*read_each(store, "text", searcher.in_file)]
    rows = _sorted([hits.rows for hits in found]).slice(offset, limit)
    return Hits(
        rows, lines=sum(hits.lines for hits in found), pages=sum(hits.pages for hits in found)
    )


def hit_boxes(
    lines: list[dict[str, Any]], text: str, partial: bool = False
) -> list[dict[str, int]]:
    """Return the box and the line's `order` of each word that matches, in one page's rows of text.

    A line that has no boxes for its words is treated as one word.
    """
    phrase = Phrase(text, partial)
    words = []
    hyphenated = []  # of each word. Only a line's last one can be
    for line in lines:
        line_words = line["words"] or [line]
        words += [word | {"order": line["order"]} for word in line_words]
        hyphenated += [False] * (len(line_words) - 1) + [is_hyphenated(line["text"])]
    folded = pa.array([fold(word["text"]) for word in words], pa.string())
    positions = within(phrase.spans(folded, np.array(hyphenated, bool)), len(words))
    return [{name: words[position][name] for name in ("order", *BOX)} for position in positions]


def has_text(store: Store) -> bool:
    """Say whether an index has any line of text."""
    return any(read_each(store, "text", lambda _, file: pq.ParquetFile(file).metadata.num_rows))


class _Searcher:
    """Runs one search on the files of `text`.

    It reads only the column `folded` of most row groups, and other columns only where that matches.
    """

    def __init__(self, text: str, filters: SearchFilters, limit: int | None) -> None:
        if unknown := filters.keys() - SearchFilters.__optional_keys__:
            raise TypeError(f"There is no filter named {min(unknown)}.")
        self.phrase = Phrase(text, filters.get("partial", False))
        self.limit = limit
        self.patterns = None
        if (patterns := filters.get("document")) is not None:
            self.patterns = [patterns] if isinstance(patterns, str) else list(patterns)
        self.wanted_codes = {}  # by the name of a column
        if (scripts := filters.get("script")) is not None:
            self.wanted_codes["script"] = variants_of(parse_scripts(scripts))
        if (languages := filters.get("language")) is not None:
            self.wanted_codes["language"] = _language_codes(languages)

    def in_file(self, shard: int, source: Any) -> Hits:
        """Search a shard's open file. All hits are counted, and the first `limit` are returned."""
        file = pq.ParquetFile(source, read_dictionary=["page_id", "document"])
        tables = [_NO_ROWS]
        lines = pages = 0
        # A page never spans two row groups, so each can be searched and counted alone.
        for group in range(file.num_row_groups):
            read = functools.partial(file.read_row_group, group, use_threads=False)
            found, page_of_found = self._in_group(read)
            wanted = found if self.limit is None else found[: max(self.limit - lines, 0)]
            if len(wanted):
                rows = read(COLUMNS).take(wanted)
                tables.append(rows.append_column("shard", pa.repeat(shard, len(rows))).cast(ROWS))
            lines += len(found)
            pages += len(np.unique(page_of_found))
        return Hits(pa.concat_tables(tables), lines, pages)

    def _in_group(self, read: _ReadColumns) -> tuple[np.ndarray, np.ndarray]:
        """Return the position of each matching line in a row group, and a number for its page."""
        nothing = np.empty(0, int)
        is_in_documents = None
        if self.patterns is not None:
            documents = _array(read(["document"]))
            names = documents.dictionary.to_pylist()
            is_named = np.array([matches(name, self.patterns) for name in names])
            if not is_named.any():
                return nothing, nothing
            is_in_documents = is_named[documents.indices.to_numpy()]
        spans = self._spans(read)
        if not len(spans):
            return nothing, nothing
        page_of_line = _array(read(["page_id"])).indices.to_numpy()
        is_on_one_page = page_of_line[spans[:, 0]] == page_of_line[spans[:, 1]]
        found = within(spans[is_on_one_page], len(page_of_line))
        if is_in_documents is not None:
            found = found[is_in_documents[found]]
        for column, codes in self.wanted_codes.items():
            lines = read([column, f"words.list.element.{column}"]).take(found)
            found = found[_has_code(lines, column, codes)]
        return found, page_of_line[found]

    def _spans(self, read: _ReadColumns) -> np.ndarray:
        """Return a row for each match in a row group, with its first and its last line."""
        if not self.phrase.folded:  # nothing but punctuation, which is looked for as it is
            found = np.flatnonzero(pc.match_substring(_array(read(["text"])), self.phrase.text))
            return np.column_stack([found, found])
        return self.phrase.spans(_array(read(["folded"])), np.asarray(_array(read(["hyphenated"]))))


def _sorted(tables: list[pa.Table]) -> pa.Table:
    rows = pa.concat_tables([_NO_ROWS, *tables])
    return rows.sort_by([(name, "ascending") for name in _ORDER])


def _has_code(lines: pa.Table, column: str, codes: list[str]) -> np.ndarray:
    """Say of each line whether it, or any of its words, has one of these codes in a column."""
    wanted = pa.array(codes, pa.string())
    has_code = np.array(pc.is_in(lines[column], wanted), bool)
    words = lines["words"].combine_chunks()
    word_has_code = pc.is_in(words.flatten().field(column), wanted)
    has_code[pc.list_parent_indices(words).filter(word_has_code)] = True
    return has_code


def _array(table: pa.Table) -> pa.Array:
    """Return a table's first column as one array, without a copy where that is possible."""
    column = table.column(0)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _language_codes(names: str | Iterable[str]) -> list[str]:
    """Return checked ISO 639-3 codes in lower case. A string separates them with commas."""
    codes = [
        name.strip().lower() for name in (names.split(",") if isinstance(names, str) else names)
    ]
    for code in codes:
        if len(code) != 3 or not code.isalpha():
            raise UsageError(f"Name a language by its ISO 639-3 code, such as hin, not {code!r}.")
    return codes
