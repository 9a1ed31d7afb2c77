"""Reads a catalogue from a CSV file, such as a spreadsheet or `scriptid query` writes."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from scriptid import tables
from scriptid.errors import UnreadablePage
from scriptid.exports.catalogue.entries import CatalogueEntry, Claim
from scriptid.exports.catalogue.languages import OBSOLETE, split_cell
from scriptid.scripts import NO_SCRIPT, NO_TEXT, UNKNOWN

# Columns are named as `tables` gives them: in lower case, without spaces or underscores.
NAME_COLUMNS = "document", "item", "identifier", "id"
SCRIPT_COLUMNS = "script", "scripts"
LANGUAGE_COLUMNS = "language", "languages", "lang"
# MARC's withdrawn codes, less two that in a spreadsheet may be ISO's for Gagauz and Turoyo
_CURRENT_CODES = {old: new for old, new in OBSOLETE.items() if old not in ("gag", "tru")}
_CODE_WITH_SHARE = re.compile(r"\b(\w{3,4}):[\d.e-]+")  # as in "Deva:0.97 Latn:0.03"
_FORMULA_GUARD = re.compile(r"^'(?= *[=+\-@])")  # keeps a spreadsheet from running a name

Row = Mapping[str, str]


def read_entries(data: bytes, match: str | None) -> list[CatalogueEntry]:
    """Return one entry for each name, however many rows have it.

    `match` is the column that has the names, if it is none of the usual ones.
    """
    name_columns = [re.sub(r"[\s_]", "", match).lower()] if match else NAME_COLUMNS
    what_names = match or "document or item"

    def is_header(columns: set[str]) -> bool:
        has_name = not columns.isdisjoint(name_columns)
        return has_name and not columns.isdisjoint(SCRIPT_COLUMNS + LANGUAGE_COLUMNS)

    by_name = defaultdict[str, _Claims](_Claims)
    for line_number, row in tables.under_header(tables.text_of(data), is_header) or ():
        names = [row[column] for column in name_columns if row.get(column)]
        if not names:
            raise UnreadablePage(f"line {line_number} names no {what_names}")
        by_name[_FORMULA_GUARD.sub("", names[0])].add(row)
    if not by_name:
        raise UnreadablePage(
            f"it is not MARC 21 or MARCXML, and has no rows under a header with {what_names}, "
            "and language or script. Name its columns in its first line."
        )
    return [claims.as_entry(name) for name, claims in by_name.items()]


@dataclass
class _Claims:
    """What the rows of one document say of it. Each dict serves as a set that keeps its order."""

    required: dict[Claim, None] = field(default_factory=dict)
    optional: dict[Claim, None] = field(default_factory=dict)
    languages: dict[str, None] = field(default_factory=dict)

    def add(self, row: Row) -> None:
        """Take in one row. If it requires a script, that overrules its languages."""
        required_scripts, optional_scripts = _scripts_in(row)
        languages = _languages_in(row)
        if required_scripts:
            required = [Claim(script, is_script=True) for script in required_scripts]
        else:
            required = [Claim(language, is_script=False) for language in languages]
        self.required |= {claim: None for claim in required if claim.text != NO_TEXT}
        for script in optional_scripts:
            if script not in (NO_TEXT, NO_SCRIPT, UNKNOWN):
                self.optional[Claim(script, is_script=True)] = None
        self.languages |= dict.fromkeys(languages)

    def as_entry(self, name: str) -> CatalogueEntry:
        return CatalogueEntry(
            names=(name,),
            required=tuple(self.required),
            optional=tuple(self.optional),
            languages=tuple(self.languages),
        )


def _scripts_in(row: Row) -> tuple[list[str], list[str]]:
    """Return the scripts that a row's document must show, and those that it may.

    A script that is given with a share, or for a single page, may be too little to count among the
    document's, so it is only allowed.
    """
    cells = [row.get(column, "") for column in SCRIPT_COLUMNS]
    with_share = [code for cell in cells for code in _CODE_WITH_SHARE.findall(cell)]
    plain = [script for cell in cells for script in split_cell(_CODE_WITH_SHARE.sub("", cell))]
    is_about_a_page = "pageid" in row
    return ([], with_share + plain) if is_about_a_page else (plain, with_share)


def _languages_in(row: Row) -> list[str]:
    """Return a row's languages without their shares, and with withdrawn codes replaced."""
    cells = [_CODE_WITH_SHARE.sub(r"\1", row.get(column, "")) for column in LANGUAGE_COLUMNS]
    return [_CURRENT_CODES.get(text.lower(), text) for cell in cells for text in split_cell(cell)]
