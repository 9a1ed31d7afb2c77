"""`scriptid catalogue`: compares a catalogue's languages and scripts with those of the pages."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import pyarrow as pa

from scriptid.errors import UsageError
from scriptid.exports.catalogue.entries import CataloguePiece
from scriptid.exports.catalogue.evidence import Evidence
from scriptid.exports.catalogue.findings import finding
from scriptid.exports.catalogue.marc.fields import DEFAULT_MATCH
from scriptid.exports.catalogue.matching import DocumentFinder, DocumentRow
from scriptid.exports.catalogue.records import open_catalogue
from scriptid.exports.catalogue.updating import Updater
from scriptid.exports.output_file import output_file
from scriptid.index.schema import SHARE
from scriptid.storage.store import Location

DAMAGED = "damaged"  # starts the finding of a record that cannot be read
NOT_IN_INDEX = "not in the index"
FINDINGS = pa.schema(
    {
        "document": pa.string(),
        "catalogued": pa.string(),
        "scripts": pa.list_(SHARE),
        "finding": pa.string(),
    }
)

Finding = dict[str, Any]


def check_catalogue(
    index: Location,
    catalogue: Location,
    *,
    match: str | None = None,
    updated: Location | None = None,
    trust_model: bool = False,
) -> pa.Table:
    """Return the documents that disagree, the records that could not be checked, and each change.

    `match` is the MARC field or CSV column that names a document. `updated` is written as a copy of
    a MARC catalogue, with scripts added in 546 $b: those that agree with the record, those that a
    person has confirmed, and with `trust_model` also those of print that the model is sure of.
    """
    if trust_model and not updated:
        raise UsageError("--trust-model chooses what --updated writes, so it needs that too.")
    finder = DocumentFinder(index)
    updater = Updater(Evidence.of_index(index), trust_model) if updated else None
    findings: list[Finding] = []
    with open_catalogue(catalogue, match) as (pieces, is_marc):
        if updated and not is_marc:
            raise UsageError(f"--updated is for MARC 21 and MARCXML, and {catalogue} is neither.")
        with output_file(updated, index, catalogue) if updated else nullcontext() as sink:
            for piece in pieces:
                documents = finder.named(piece.entry.names) if piece.entry else []
                findings += _findings(piece, documents, match or DEFAULT_MATCH)
                if updater and sink:
                    update = updater.update(piece, documents)
                    sink.write(update.data)
                    findings += [_finding_row(piece, documents[0], note) for note in update.notes]
    return pa.Table.from_pylist(findings, FINDINGS)


catalogue = check_catalogue  # the command's own name


def _findings(piece: CataloguePiece, documents: list[DocumentRow], field: str) -> Iterator[Finding]:
    """Yield why a record cannot be checked, or how it disagrees with each of its `documents`.

    `field` is the one that should have named them.
    """
    if piece.damage:
        yield _finding_row(piece, {}, f"{DAMAGED}: {piece.place}: {piece.damage}")
    elif piece.is_unimarc:
        yield _finding_row(piece, {}, f"not checked: {piece.place}, is UNIMARC and not MARC 21")
    if not (entry := piece.entry):
        return
    if not entry.names:
        yield _finding_row(piece, {}, f"not checked: {piece.place}, has no {field}")
    elif not documents:
        yield _finding_row(piece, {"document": entry.names[0]}, NOT_IN_INDEX)
    for document in documents:
        if found := finding(document, entry):
            yield _finding_row(piece, document, found)


def _finding_row(piece: CataloguePiece, document: DocumentRow, text: str) -> Finding:
    """Return a row of `FINDINGS`. `document` is empty if the record has none in the index."""
    claims = (piece.entry.required or piece.entry.optional) if piece.entry else ()
    return {
        "document": document.get("document"),
        "catalogued": "; ".join(claim.text for claim in claims) or None,
        "scripts": document.get("scripts", []),
        "finding": text,
    }
