"""What a MARC record says of its languages and scripts, in 008, 041 and 546."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from pymarc import Field, Record

from scriptid.errors import UsageError
from scriptid.exports.catalogue.entries import Claim, Entry, Piece
from scriptid.exports.catalogue.findings import broad_scripts
from scriptid.exports.catalogue.languages import OBSOLETE, SAYS_NOTHING, broad, split
from scriptid.exports.catalogue.marc.notes import read_note, read_scripts

NOTE = "546"
UNIMARC_FIELDS = ("101", "200")  # its languages and its title. MARC 21 has neither field
# Subfields of 041. $h, $k, $m and $n are an original's languages, which the item does not show.
TEXT_LANGUAGES = "a"
OTHER_LANGUAGES = "befgt"  # of summaries, librettos, contents and the like
SUBTITLE_LANGUAGES = "ijp"  # beside which the language of $a is spoken, and not shown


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
        return {self.tag, "008", "041", NOTE, *UNIMARC_FIELDS}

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
    *,
    links: Iterable[bytes],
    with_fields: Callable[[Sequence[Field]], bytes],
) -> Piece:
    """`links` are the numbers in the record's subfields $8."""
    if record.get_fields(*UNIMARC_FIELDS) and not record.get_fields("008"):
        return Piece(data, place=place, is_unimarc=True)
    about_whole = [field for field in record.get_fields(NOTE) if not field.get_subfields("3")]
    named = [code for text in _values(about_whole, "b") for code in read_scripts(text)]
    return Piece(
        data,
        entry=_entry(record, match),
        place=place,
        named_scripts=frozenset(named),
        free_link=1 + max(map(int, links), default=0),
        with_fields=with_fields,
    )


def _entry(record: Record, match: MatchField) -> Entry:
    coded = record.get_fields("041")
    fixed = [(field.data or "")[35:38] for field in record.get_fields("008")]
    languages = _codes([*filter(str.isalpha, fixed), *_values(coded, TEXT_LANGUAGES)])
    subtitles = _codes(_values(coded, SUBTITLE_LANGUAGES))
    scripts, minor_scripts, noted = _notes(record)
    others = [*_codes(_values(coded, OTHER_LANGUAGES)), *subtitles, *noted]

    every_language = _claims([*languages, *others], is_script=False)
    optional = _claims(minor_scripts, is_script=True)
    if scripts:  # they overrule each language that can be written in one of them
        required = _claims(scripts, is_script=True)
        written_in = {broad(script) for script in scripts}
        optional += [claim for claim in every_language if not written_in & broad_scripts(claim)]
    else:
        required = [] if subtitles else _claims(languages, is_script=False)
        optional += [claim for claim in every_language if claim not in required]
    return Entry(
        names=match.names_in(record),
        required=tuple(required),
        optional=tuple(optional),
        languages=tuple(subtitles or languages or noted),
    )


def _notes(record: Record) -> tuple[list[str], list[str], list[str]]:
    """Return the scripts of the whole text, those of its parts, and the languages in 546."""
    scripts: list[str] = []
    minor_scripts: list[str] = []
    languages: list[str] = []
    for field in record.get_fields(NOTE):
        is_about_a_part = bool(field.get_subfields("3"))
        own = minor_scripts if is_about_a_part else scripts
        own += [code for text in field.get_subfields("b") for code in read_scripts(text)]
        for note in map(read_note, field.get_subfields("a")):
            own += note.scripts
            minor_scripts += note.minor_scripts
            languages += note.languages
    return scripts, minor_scripts, languages


def _values(fields: list[Field], codes: str) -> list[str]:
    return [value for field in fields for value in field.get_subfields(*codes)]


def _codes(cells: list[str]) -> list[str]:
    codes = (OBSOLETE.get(code, code) for cell in cells for code in split(cell.lower()))
    return [*dict.fromkeys(code for code in codes if code not in SAYS_NOTHING)]


def _claims(texts: list[str], is_script: bool) -> list[Claim]:
    return [Claim(text, is_script) for text in dict.fromkeys(texts)]
