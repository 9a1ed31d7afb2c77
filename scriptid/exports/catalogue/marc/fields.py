"""What a MARC record says of its languages and scripts, in 008, 041 and 546."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from pymarc import Record

from scriptid.errors import UsageError
from scriptid.exports.catalogue.entries import Claim, Entry, Piece
from scriptid.exports.catalogue.languages import SAYS_NOTHING, script_named, scripts_of, split

NOTE = "546"
# A note with one of these is about a part of the item, or has a twin in field 880.
NOT_TO_EXTEND = {"3", "6"}
# In 041: of the text; and of summaries, librettos, contents and the like. $h is an original's.
TEXT_LANGUAGES, OTHER_LANGUAGES = "a", "befg"
_NAME = r"[A-Z][^\W\d]+(?: [A-Z][^\W\d]+)?"
_SCRIPTS_IN_NOTE = re.compile(
    rf"((?:(?:{_NAME}|roman)(?:,? and |, | or ))*(?:{_NAME}|roman)) "
    r"(?:scripts?|alphabets?|characters|letters|type)\b"
)
_ROMANISED = re.compile(r"\b(?:romani[sz]|in roman\b)", re.IGNORECASE)


@dataclass(frozen=True)
class MatchField:
    """The field that holds a document's name."""

    tag: str
    code: str

    @classmethod
    def parse(cls, text: str | None) -> Self:
        if not (found := re.fullmatch(r"(\d{3}) ?[$|]? ?([a-z\d]?)", (text or "001").strip())):
            raise UsageError(f"--match takes a field such as 001, 035a or 856u, and not {text!r}.")
        return cls(found[1], found[2] or ("u" if found[1] == "856" else "a"))

    @property
    def tags(self) -> set[str]:
        """All the fields that are read."""
        return {self.tag, "008", "041", NOTE}

    def names_in(self, record: Record) -> tuple[str, ...]:
        values = (
            value or ""
            for field in record.get_fields(self.tag)
            for value in ([field.data] if field.control_field else field.get_subfields(self.code))
        )
        return tuple(filter(None, map(str.strip, values)))


def piece_of(
    data: bytes,
    place: str,
    record: Record,
    match: MatchField,
    with_scripts: Callable[[Sequence[str]], bytes],
) -> Piece:
    def values(tag: str, codes: str) -> list[str]:
        return [value for field in record.get_fields(tag) for value in field.get_subfields(*codes)]

    def coded(cells: list[str]) -> list[str]:
        codes = (code for cell in cells for code in split(cell.lower()))
        return [*dict.fromkeys(code for code in codes if code not in SAYS_NOTHING)]

    fixed = [(field.data or "")[35:38] for field in record.get_fields("008")]
    languages = coded([*filter(str.isalpha, fixed), *values("041", TEXT_LANGUAGES)])
    named = [script for text in values(NOTE, "b") for script in _scripts_named(text)]
    in_notes = [_read_note(text) for text in values(NOTE, "a")]
    scripts = dict.fromkeys([*named, *(script for found, _ in in_notes for script in found)])
    noted = [name for _, names in in_notes for name in names]
    others = [*coded(values("041", OTHER_LANGUAGES)), *noted]
    required = [Claim(code, False) for code in languages]
    if scripts:  # they overrule each language that can be written in one of them
        required = [Claim(script, True) for script in scripts]
        others = [
            one
            for one in (*languages, *others)
            if not scripts.keys() & (scripts_of(one, False) or ())
        ]
    optional = tuple(Claim(code, False) for code in dict.fromkeys(others))
    entry = Entry(match.names_in(record), (*required,), optional, (*(languages or noted),))
    return Piece(data, entry, place, None, frozenset(named), with_scripts)


def _phrases(text: str) -> Iterator[str]:
    """Yield each capitalised name, and then its words."""
    for name in re.findall(rf"{_NAME}|roman", text):
        yield from [name] if script_named(name) or scripts_of(name, False) else name.split()


@lru_cache(4096)
def _scripts_named(text: str) -> tuple[str, ...]:
    names = (name for name in _phrases(text[:1].upper() + text[1:]) if len(name) > 2)
    return tuple(filter(None, map(script_named, names)))


@lru_cache(4096)
def _read_note(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the scripts and languages of a note such as "Sanskrit in Telugu script."."""
    scripts = [s for names in _SCRIPTS_IN_NOTE.findall(text) for s in _scripts_named(names)]
    scripts += ["Latn"] if _ROMANISED.search(text) else []
    rest = re.split(r"(?i)\btranslat\w+ from\b", _SCRIPTS_IN_NOTE.sub("", text))[0]
    names = (name for name in _phrases(rest) if len(name) > 3 and scripts_of(name, False))
    return tuple(scripts), tuple(names)
