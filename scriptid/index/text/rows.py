"""Converts transcripts to and from table rows, and decides which of them a scan keeps and shows.

A transcript is one reading of a scan by OCR. `scriptid/transcripts.py` explains its fields.
"""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import pairwise, repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.schema import TEXT_LINE, first_of_each
from scriptid.records import fields_of
from scriptid.transcripts import Attempt, TextLine, TextWord, Transcript

TRANSCRIPTS = pa.schema(
    {
        "scan": pa.string(),  # the digest of the image that was read
        "reader": pa.string(),  # identifies the engines and languages that read it
        "key": pa.string(),  # identifies the regions, routes and languages that they were given
        "generation": pa.int32(),
        "digest": pa.string(),  # of the text, so that nobody has to load it to notice a change
        "status": pa.string(),
        "confidence": pa.float64(),
        "labels": pa.string(),  # the page's rotation and its lines' scripts when it was read
        "lines": pa.list_(TEXT_LINE),
        "withheld": pa.list_(TEXT_LINE),
        "gate": pa.float64(),
        "attempts": pa.list_(pa.struct(dict.fromkeys(Attempt._fields, pa.string()))),
    }
)
WITHOUT_LINES = pa.schema(each for each in TRANSCRIPTS if each.name not in ("lines", "withheld"))


def to_rows(transcripts: Iterable[tuple[str, Transcript]]) -> pa.Table:
    """Return a row for each pair of a scan and its transcript."""
    return pa.Table.from_pylist([_row(*pair) for pair in transcripts], TRANSCRIPTS)


def _row(scan: str, transcript: Transcript) -> dict[str, Any]:
    """Return the row for a transcript of the image whose digest is `scan`.

    The row's own `digest` is another one, of the transcript's labels, status and published lines.
    """
    lines = [*map(_line_row, transcript.lines)]
    content = ascii([transcript.labels, transcript.status, lines])
    return fields_of(transcript) | {
        "scan": scan,
        "digest": hashlib.sha256(content.encode()).hexdigest()[:32],
        "confidence": transcript.confidence,
        "lines": lines,
        "withheld": [*map(_line_row, transcript.withheld)],
        "attempts": [attempt._asdict() for attempt in transcript.attempts],
    }


def _line_row(line: TextLine) -> dict[str, Any]:
    return fields_of(line) | {"words": [word._asdict() for word in line.words]}


def from_rows(rows: pa.Table) -> list[Transcript]:
    """Return the transcript in each row."""
    names = ["key", "labels", "reader", "generation", "status", "gate", "attempts"]
    transcripts = []
    for fields, lines, withheld in zip(
        rows.select(names).to_pylist(),
        lines_of(rows["lines"]),
        lines_of(rows["withheld"]),
        strict=True,
    ):
        fields["attempts"] = tuple(Attempt(**each) for each in fields["attempts"] or ())
        transcripts.append(Transcript(**fields, lines=lines, withheld=withheld))
    return transcripts


def lines_of(column: pa.ChunkedArray) -> list[tuple[TextLine, ...]]:
    """Return the lines in each row of the column `lines` or `withheld`.

    Each field of all words is converted at once, which is many times faster than converting one
    word after another.
    """
    pages = column.combine_chunks()
    lines = pages.flatten()
    words = lines.field("words").flatten()
    word_fields = zip(*_columns(words, TextWord._fields), strict=True)
    # This is `TextWord._make` without its call and its check, since an export makes millions.
    all_words = list(map(tuple.__new__, repeat(TextWord), word_fields))
    names = [name for name in TEXT_LINE.names if name != "words"]
    line_fields = zip(*_columns(lines, names), strict=True)
    all_lines = [
        TextLine(**dict(zip(names, fields, strict=True)), words=own)
        for fields, own in zip(line_fields, grouped(all_words, lines.field("words")), strict=True)
    ]
    return [*grouped(all_lines, pages)]


def _columns(structs: pa.StructArray, names: Iterable[str]) -> list[list[Any]]:
    """Return a list of the values of each named field."""
    return [structs.field(name).to_pylist() for name in names]


def grouped(items: list[Any], lists: pa.ListArray) -> Iterator[tuple[Any, ...]]:
    """Cut the flattened items of some lists into those lists again."""
    ends = pc.cumulative_sum(pc.list_value_length(lists).fill_null(0)).to_pylist()
    return (tuple(items[start:end]) for start, end in pairwise([0, *ends]))


def merged(*tables: pa.Table) -> pa.Table:
    """Merge tables of transcripts. They come back sorted by scan, with each scan's newest first.

    A transcript is dropped only if its scan has a newer one with the same `reader` or the same
    `key`, and with the same `attempts`. So what another engine has read is never lost. The newer
    one has the higher `generation`, or else comes from the earlier table.
    """
    rows = pa.concat_tables(tables)
    order = pc.sort_indices(rows, [("scan", "ascending"), ("generation", "descending")])
    identities = rows.select(["scan", "reader", "key", "attempts"]).take(order).to_pylist()
    seen: set[tuple[str, ...]] = set()
    kept = []
    for position, row in zip(order.to_pylist(), identities, strict=True):
        sent_to = [attempt["reader"] + attempt["page"] for attempt in row["attempts"] or ()]
        names = {(row["scan"], name, *sent_to) for name in (row["reader"], row["key"]) if name}
        if seen.isdisjoint(names):
            kept.append(position)
            seen |= names
    return rows.take(pa.array(kept, pa.int64()))


def shown(rows: pa.Table) -> pa.Table:
    """Return the transcript that each scan shows: its first, in the order that `merged` gives."""
    return first_of_each(rows, rows["scan"])
