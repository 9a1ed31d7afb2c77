"""Small helpers for the views' SQL."""

import re
from typing import Any

from scriptid.index import sql

Row = dict[str, Any]

_EUROPEAN = re.compile("[\0-\u052f\u1e00-\u206f]+")  # Latin, Greek, Cyrillic and punctuation
# Small letters that differ although their capitals do not: final sigma, dotless i and sharp s
_SAME_LETTERS = {"\u03c2": "\u03c3", "\u0131": "i", "ß": "ss"}


def rows(database: sql.Database, statement: str) -> list[Row]:
    return database.sql(statement).to_arrow_table().to_pylist()


def is_one_of(column: str, *texts: str) -> str:
    """Return the SQL condition that a column has one of these texts, which are safely quoted."""
    return f"{column} IN {sql.literals(texts)}"


def name_contains(part: str, *columns: str) -> str:
    """Return the SQL condition that any of the columns holds `part`, whatever its case.

    In European alphabets accents are ignored too. In most other scripts a mark spells another word.
    """
    part = part.strip()
    if not part:
        return "true"
    normalise = "strip_accents" if _EUROPEAN.fullmatch(part) else "nfc_normalize"

    def folded(text: str) -> str:
        text = f"{normalise}(lower({text}))"
        for letter, same_letter in _SAME_LETTERS.items():
            text = f"replace({text}, '{letter}', '{same_letter}')"
        return text

    sought = folded(sql.literals([part]))
    tests = (f"contains({folded(column)}, {sought})" for column in columns)
    return f"({' OR '.join(tests)})"
