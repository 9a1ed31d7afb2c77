"""Holds a catalogue's languages and scripts against what the pages show."""

from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import pyarrow as pa

from scriptid.errors import UsageError
from scriptid.exports.catalogue.entries import Piece
from scriptid.exports.catalogue.findings import alike, finding
from scriptid.exports.catalogue.matching import Document, Documents
from scriptid.exports.catalogue.records import open_catalogue
from scriptid.exports.output_file import output_file
from scriptid.index.schema import SHARE
from scriptid.scripts import NO_SCRIPT, UNKNOWN, english_name
from scriptid.storage.store import Location

DAMAGED = "damaged"  # starts the finding of a record that cannot be read
SURE_ENOUGH = 0.5  # a document's confidence, below which its scripts are not written into a record
FINDINGS = pa.schema(
    {
        "document": pa.string(),
        "catalogued": pa.string(),
        "scripts": pa.list_(SHARE),
        "finding": pa.string(),
    }
)


def check_catalogue(
    index: Location,
    catalogue: Location,
    *,
    match: str | None = None,
    updated: Location | None = None,
) -> pa.Table:
    """Return the documents that disagree, and the records that could not be checked.

    `match` is the MARC field or CSV column that names a document. `updated` is written as a copy of
    a MARC catalogue, with the scripts that were found added to 546 $b.
    """
    documents, findings = Documents(index), list[dict[str, Any]]()
    with open_catalogue(catalogue, match) as (pieces, is_marc):
        if updated and not is_marc:
            raise UsageError(f"--updated is for MARC 21 and MARCXML, and {catalogue} is neither.")
        with output_file(updated, index, catalogue) if updated else nullcontext() as sink:
            for piece in pieces:
                rows = documents.named(piece.entry.names) if piece.entry else []
                findings += _findings(piece, rows, match or "001")
                if sink is None:
                    continue
                try:
                    sink.write(_updated(piece, rows))
                except ValueError as error:
                    findings.append(rows[0] | {"finding": f"not updated: {error}"})
                    sink.write(piece.data)
    return pa.Table.from_pylist(findings, FINDINGS)


catalogue = check_catalogue  # the command's own name


def _findings(piece: Piece, rows: list[Document], field: str) -> Iterator[dict[str, Any]]:
    if piece.damage:
        yield {"scripts": [], "finding": f"{DAMAGED}: {piece.place}: {piece.damage}"}
    if not (entry := piece.entry):
        return
    said = {"catalogued": "; ".join(claim.text for claim in entry.required or entry.optional)}
    if not entry.names:
        yield said | {"scripts": [], "finding": f"not checked: {piece.place}, has no {field}"}
    elif not rows:
        yield said | {"document": entry.names[0], "scripts": [], "finding": "not in the index"}
    for row in rows:
        if found := finding(row, entry):
            yield row | said | {"finding": found}


def _updated(piece: Piece, rows: list[Document]) -> bytes:
    """Add the scripts that 546 $b lacks, the commonest first. What a cataloguer wrote stays."""
    pages = Counter[str]()
    for row in rows:
        if row["scripts"] and row["confidence"] < SURE_ENOUGH:
            raise ValueError(f"the scripts of {row['document']} are doubtful")
        pages.update({part["script"]: part["share"] * row["pages"] for part in row["scripts"]})
    left_out = {NO_SCRIPT, UNKNOWN}.union(*map(alike, piece.named_scripts))
    names = [english_name(script) for script, _ in pages.most_common() if script not in left_out]
    return piece.with_scripts(names) if names and piece.with_scripts else piece.data
