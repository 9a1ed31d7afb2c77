"""Reads a catalogue from a CSV file, such as a spreadsheet or `scriptid query` writes."""

import re
from collections import defaultdict

from scriptid import tables
from scriptid.errors import UnreadablePage
from scriptid.exports.catalogue.entries import Claim, Entry
from scriptid.exports.catalogue.languages import OBSOLETE, split
from scriptid.scripts import NO_SCRIPT, NO_TEXT, UNKNOWN

NAME_COLUMNS = "document", "item", "identifier", "id"
SCRIPT_COLUMNS, LANGUAGE_COLUMNS = ("script", "scripts"), ("language", "languages", "lang")
# A spreadsheet may also hold ISO's codes, where these two are Gagauz and Turoyo.
_CURRENT_CODES = {old: new for old, new in OBSOLETE.items() if old not in ("gag", "tru")}
_SHARE = re.compile(r"\b(\w{3,4}):[\d.e-]+")  # as in "Deva:0.97 Latn:0.03"
_FORMULA_GUARD = re.compile(r"^'(?= *[=+\-@])")


def read_entries(data: bytes, match: str | None) -> list[Entry]:
    """Return one entry a name, however many rows have it. A row's script overrules its language."""
    keys = [re.sub(r"[\s_]", "", match).lower()] if match else NAME_COLUMNS
    claims = {*SCRIPT_COLUMNS, *LANGUAGE_COLUMNS}
    rows = tables.under_header(
        tables.text_of(data), lambda names: names & {*keys} and names & claims
    )
    found = defaultdict[str, tuple[dict, dict, dict]](lambda: ({}, {}, {}))
    for number, row in rows or ():
        if not (name := next(filter(None, map(row.get, keys)), None)):
            raise UnreadablePage(f"line {number} names no {match or 'document or item'}")
        required, optional, languages = found[_FORMULA_GUARD.sub("", name)]
        cells = {column: row.get(column, "") for column in (*SCRIPT_COLUMNS, *LANGUAGE_COLUMNS)}
        # A share may be too small to count in a document, and so may the script of one page.
        minor = [code for column in SCRIPT_COLUMNS for code in _SHARE.findall(cells[column])]
        scripts = [text for c in SCRIPT_COLUMNS for text in split(_SHARE.sub("", cells[c]))]
        if "pageid" in row:
            minor, scripts = minor + scripts, []
        spoken = [text for c in LANGUAGE_COLUMNS for text in split(_SHARE.sub(r"\1", cells[c]))]
        spoken = [_CURRENT_CODES.get(text.lower(), text) for text in spoken]
        given = [Claim(text, True) for text in scripts] or [Claim(text, False) for text in spoken]
        required |= dict.fromkeys(claim for claim in given if claim.text != NO_TEXT)
        minor = [code for code in minor if code not in (NO_TEXT, NO_SCRIPT, UNKNOWN)]
        optional |= dict.fromkeys(Claim(code, True) for code in minor)
        languages |= dict.fromkeys(spoken)
    if not found:
        raise UnreadablePage(
            f"it is not MARC 21 or MARCXML, and has no rows under a header with "
            f"{match or 'document or item'}, and language or script. Name its columns in its "
            "first line."
        )
    return [Entry((name,), (*a,), (*b,), (*c,)) for name, (a, b, c) in found.items()]
