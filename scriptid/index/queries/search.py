"""Searches the recognised text."""

import functools
from collections.abc import Iterable, Iterator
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
from scriptid.index.schema import BOX, OWNER
from scriptid.index.text.folding import fold, is_hyphenated
from scriptid.index.text.matching import Phrase, within
from scriptid.index.text.table import TEXT
from scriptid.patterns import matches
from scriptid.scripts import parse_scripts, with_variants
from scriptid.storage.store import Location, Store

COLUMNS = [*OWNER, "order", *BOX, "script", "language", "text", "confidence", "engine"]
ROWS = pa.schema([*map(TEXT.field, COLUMNS), ("shard", pa.int32())])
SORTED_IN_MEMORY, SORTING_MEMORY = 200_000, "300MB"
_NO_ROWS = pa.Table.from_batches([], ROWS)
_ORDER = ("document", "page", "page_id", "order")


class SearchFilters(TypedDict, total=False):
    """A line must pass all that are given. None is the same as not given."""

    script: str | Iterable[str] | None  # the line's, or that of one of its words
    language: str | Iterable[str] | None  # likewise, as ISO 639-3 codes
    document: str | Iterable[str] | None  # shell patterns
    partial: bool  # also find the text inside longer words


@dataclass(frozen=True)
class Hits:
    rows: pa.Table  # the lines that were asked for, with their `shard`
    lines: int  # that match in all
    pages: int


@contextmanager
def stream_search(
    index: Location, text: str, **filters: Unpack[SearchFilters]
) -> Iterator[pa.RecordBatchReader]:
    """Give the rows of `search` in batches, so that a large result need not fit in memory."""
    store, searcher = open_index(index)[0], _Searcher(text, filters, None)
    tables, held = (hits.rows for hits in read_each(store, "text", searcher.in_file)), []
    for table in tables:
        held.append(table)
        if sum(map(len, held)) > SORTED_IN_MEMORY:
            break
    else:
        yield _sorted(held).select(COLUMNS).to_reader()
        return
    from scriptid.index import sql  # DuckDB is slow to import, but can sort on disk

    with sql.connect(store, memory_limit=SORTING_MEMORY) as database:
        database.from_arrow(_NO_ROWS).create("hits")
        for table in chain(held, tables):
            database.from_arrow(table).insert_into("hits")
        rows = database.sql('SELECT * EXCLUDE shard FROM hits ORDER BY document, page, 1, "order"')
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
    """Return some of the rows of `search`, and the totals."""
    if min(offset, limit or 0) < 0:
        raise UsageError("A limit or an offset cannot be negative.")
    searcher = _Searcher(text, filters, None if limit is None else offset + limit)
    found = [*read_each(store, "text", searcher.in_file)]
    rows = _sorted([hits.rows for hits in found]).slice(offset, limit)
    return Hits(rows, sum(hits.lines for hits in found), sum(hits.pages for hits in found))


def hit_boxes(
    lines: list[dict[str, Any]], text: str, partial: bool = False
) -> list[dict[str, int]]:
    """Return the box and the line's `order` of each word that matches, in one page's rows of text.

    A line without words counts as one.
    """
    phrase, words, hyphenated = Phrase(text, partial), [], []
    for line in lines:
        own = line["words"] or [line]
        words += [word | {"order": line["order"]} for word in own]
        hyphenated += [False] * (len(own) - 1) + [is_hyphenated(line["text"])]
    folded = pa.array([fold(word["text"]) for word in words], pa.string())
    found = within(phrase.spans(folded, np.array(hyphenated, bool)), len(words))
    return [{name: words[n][name] for name in ("order", *BOX)} for n in found]


def has_text(store: Store) -> bool:
    return any(read_each(store, "text", lambda _, file: pq.ParquetFile(file).metadata.num_rows))


class _Searcher:
    """Reads only the folded text, and the other columns where that matches."""

    def __init__(self, text: str, filters: SearchFilters, limit: int | None) -> None:
        if unknown := filters.keys() - SearchFilters.__optional_keys__:
            raise TypeError(f"There is no filter named {min(unknown)}.")
        self.phrase, self.limit = Phrase(text, filters.get("partial", False)), limit
        patterns = filters.get("document")
        self.patterns = [patterns] if isinstance(patterns, str) else patterns and [*patterns]
        self.wanted = {}
        if (scripts := filters.get("script")) is not None:
            self.wanted["script"] = [v for c in parse_scripts(scripts) for v in with_variants(c)]
        if (languages := filters.get("language")) is not None:
            self.wanted["language"] = _language_codes(languages)

    def in_file(self, shard: int, source: Any) -> Hits:
        """A page never spans two row groups."""
        file = pq.ParquetFile(source, read_dictionary=["page_id", "document"])
        tables, lines, pages = [_NO_ROWS], 0, 0
        for number in range(file.num_row_groups):
            read = functools.partial(file.read_row_group, number, use_threads=False)
            found, owners = self._in_group(read)
            wanted = found if self.limit is None else found[: max(self.limit - lines, 0)]
            if len(wanted):
                rows = read(COLUMNS).take(wanted)
                tables.append(rows.append_column("shard", pa.repeat(shard, len(rows))).cast(ROWS))
            lines, pages = lines + len(found), pages + len(np.unique(owners))
        return Hits(pa.concat_tables(tables), lines, pages)

    def _in_group(self, read: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return the number of each line that matches, and a number for its page."""
        nothing, is_wanted = np.empty(0, int), None
        if self.patterns is not None:
            names = _array(read(["document"]))
            is_named = np.array([matches(n, self.patterns) for n in names.dictionary.to_pylist()])
            if not is_named.any():
                return nothing, nothing
            is_wanted = is_named[names.indices.to_numpy()]
        spans = self._spans(read)
        if not len(spans):
            return nothing, nothing
        owners = _array(read(["page_id"])).indices.to_numpy()
        found = within(spans[owners[spans[:, 0]] == owners[spans[:, 1]]], len(owners))
        found = found if is_wanted is None else found[is_wanted[found]]
        for name, codes in self.wanted.items():
            found = found[_has(read([name, f"words.list.element.{name}"]).take(found), name, codes)]
        return found, owners[found]

    def _spans(self, read: Any) -> np.ndarray:
        if not self.phrase.folded:  # nothing but punctuation, which is looked for as it is
            found = np.flatnonzero(pc.match_substring(_array(read(["text"])), self.phrase.text))
            return np.column_stack([found, found])
        return self.phrase.spans(_array(read(["folded"])), np.asarray(_array(read(["hyphenated"]))))


def _sorted(tables: list[pa.Table]) -> pa.Table:
    rows = pa.concat_tables([_NO_ROWS, *tables])
    return rows.sort_by([(name, "ascending") for name in _ORDER])


def _has(lines: pa.Table, name: str, codes: list[str]) -> np.ndarray:
    words, wanted = lines["words"].combine_chunks(), pa.array(codes, pa.string())
    has = np.array(pc.is_in(lines[name], wanted), bool)
    has[pc.list_parent_indices(words).filter(pc.is_in(words.flatten().field(name), wanted))] = True
    return has


def _array(table: pa.Table) -> pa.Array:
    column = table.column(0)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _language_codes(names: str | Iterable[str]) -> list[str]:
    codes = [
        name.strip().lower() for name in (names.split(",") if isinstance(names, str) else names)
    ]
    for code in codes:
        if len(code) != 3 or not code.isalpha():
            raise UsageError(f"Name a language by its ISO 639-3 code, such as hin, not {code!r}.")
    return codes
