"""Holds a catalogue's languages and scripts against what the pages show."""

from collections import defaultdict
from typing import Any

import pyarrow as pa

from scriptid import tables
from scriptid.archive import read_bytes
from scriptid.errors import ScriptidError, UnreadablePage
from scriptid.exports.catalogue import languages
from scriptid.index.queries.rows import query
from scriptid.index.schema import SHARE
from scriptid.scripts import english_name, with_variants
from scriptid.storage.store import Location

KEYS = "document", "item", "identifier", "id"
CLAIMS = {"script": True, "scripts": True, "language": False, "languages": False, "lang": False}
UNCATALOGUED_SHARE = 0.2  # a title page or a preface in another script is no disagreement
FINDINGS = pa.schema(
    {
        "document": pa.string(),
        "catalogued": pa.string(),
        "scripts": pa.list_(SHARE),
        "finding": pa.string(),
    }
)


def check_catalogue(index: Location, catalogue: Location) -> pa.Table:
    """Return the documents that disagree, and the records that could not be checked."""
    claims, documents = _read(catalogue), defaultdict(list)
    for row in query(index, level="document").to_pylist():
        for name in {row["document"], row["item"]}:
            documents[name].append(row)
    findings = []
    for name, entries in claims.items():
        said = "; ".join(entry for entry, _ in entries)
        absent: dict[str, Any] = {"document": name, "scripts": [], "script": None}
        for row in documents.get(name) or documents.get(name.strip("/")) or [absent]:
            if finding := "not in the index" if row is absent else _finding(row, entries):
                findings.append(row | {"catalogued": said, "finding": finding})
    return pa.Table.from_pylist(findings, FINDINGS)


def _read(location: Location) -> dict[str, list[tuple[str, bool]]]:
    """Return each record's entries, and whether each names a script. A script overrules."""
    claims, data = defaultdict[str, list[tuple[str, bool]]](list), read_bytes(location, "catalogue")
    try:
        rows = tables.under_header(tables.text_of(data), lambda n: n & {*KEYS} and n & {*CLAIMS})
        for number, row in rows or ():
            if not (name := next(filter(None, map(row.get, KEYS)), None)):
                raise UnreadablePage(f"line {number} names no document or item")
            given = [
                (e, kind) for c, kind in CLAIMS.items() for e in languages.split(row.get(c, ""))
            ]
            claims[name] += [pair for pair in given if pair[1]] or given
    except UnreadablePage as error:
        raise ScriptidError(f"{location}: {error}") from error
    if not claims:
        raise ScriptidError(
            f"{location} has no rows under a header with document or item, and language or script. "
            "Name its columns in its first line."
        )
    return claims


def _finding(document: dict[str, Any], entries: list[tuple[str, bool]]) -> str | None:
    allowed = {entry: languages.scripts_of(entry, is_script) for entry, is_script in entries}
    if unknown := [entry for entry, scripts in allowed.items() if scripts is None]:
        return f"not checked: no language or script is known as {unknown[0]}"
    if not entries or not all(allowed.values()):
        return None
    shares = {s["script"]: s["share"] for s in document["scripts"] if s["script"] != "Zyyy"}
    if not shares:
        return "not checked: no page could be read" if not document["script"] else "no text found"
    accepted = {
        entry: {code for script in scripts or () for code in _alike(script)}
        for entry, scripts in allowed.items()
    }
    known = set().union(*accepted.values())
    extra = [s for s, share in shares.items() if s not in known and share >= UNCATALOGUED_SHARE]
    lacking = [entry for entry, scripts in accepted.items() if not scripts & shares.keys()]
    findings = [f"{english_name(script)} is not catalogued" for script in extra]
    return "; ".join(findings + [f"no script of {entry} found" for entry in lacking]) or None


def _alike(script: str) -> tuple[str, ...]:
    """A page may not show whether its Han is simplified or traditional."""
    return (*with_variants(script), *(["Hani"] if script in ("Hans", "Hant") else []))
