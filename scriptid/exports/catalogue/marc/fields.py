"""What a MARC record says of its languages and scripts, in 008, 041 and 546."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from pymarc import Field, Record

from scriptid.errors import UsageError
from scriptid.exports.catalogue.entries import CatalogueEntry, CataloguePiece, Claim
from scriptid.exports.catalogue.findings import base_scripts
from scriptid.exports.catalogue.languages import OBSOLETE, SAYS_NOTHING, base_script, split_cell
from scriptid.exports.catalogue.marc.notes import LanguageNote, read_note, read_scripts

DEFAULT_MATCH = "001"  # the control number
NOTE = "546"  # the note on language. Its $a is free text, $b names scripts, and $3 names a part
LANGUAGE_IN_008 = slice(35, 38)
UNIMARC_FIELDS = ("101", "200")  # its languages and its title. MARC 21 has neither field
# Subfields of 041. $h, $k, $m and $n are an original's languages, which the item does not show.
TEXT_LANGUAGES = "a"
OTHER_LANGUAGES = "befgt"  # of summaries, librettos, contents and the like
SUBTITLE_LANGUAGES = "ijp"  # beside which the language of $a is spoken, and not shown


@dataclass(frozen=True)
class MatchField:
    """The field that holds a document's name."""

    tag: str
    code: str  # of the subfield, which a control field lacks

    @classmethod
    def parse(cls, text: str | None) -> Self:
        """Read `--match`, such as `035a` or `035 $a`. The default subfield is $a, or $u in 856."""
        found = re.fullmatch(r"(\d{3}) ?[$|]? ?([a-z\d]?)", (text or DEFAULT_MATCH).strip())
        if not found:
            raise UsageError(f"--match takes a field such as 001, 035a or 856u, and not {text!r}.")
        tag, code = found.groups()
        return cls(tag, code or ("u" if tag == "856" else "a"))

    @property
    def tags(self) -> set[str]:
        """All the fields that are read of a record: this one, and those about its languages."""
        return {self.tag, "008", "041", NOTE, *UNIMARC_FIELDS}

    def names_in(self, record: Record) -> tuple[str, ...]:
        """Return the values that a record has in this field, without any that are blank."""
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
) -> CataloguePiece:
    """Return the piece for a record that could be parsed, in either of MARC's forms.

    `data` are its bytes, and `links` the numbers in its subfields $8.
    """
    if record.get_fields(*UNIMARC_FIELDS) and not record.get_fields("008"):
        return CataloguePiece(data, place=place, is_unimarc=True)
    about_whole = [field for field in record.get_fields(NOTE) if not field.get_subfields("3")]
    named = [code for text in _subfields(about_whole, "b") for code in read_scripts(text)]
    return CataloguePiece(
        data,
        entry=_entry(record, match),
        place=place,
        named_scripts=frozenset(named),
        free_link=1 + max(map(int, links), default=0),
        with_fields=with_fields,
    )


def _entry(record: Record, match: MatchField) -> CatalogueEntry:
    """Return what a record says that its pages must show, and what they may.

    The scripts in 546 are required if it gives any for the whole text. Otherwise the text's
    languages are, unless there are subtitles: those languages are then spoken, and not shown. All
    else is optional.
    """
    coded = record.get_fields("041")
    fixed = [(field.data or "")[LANGUAGE_IN_008] for field in record.get_fields("008")]
    languages = _language_codes([*filter(str.isalpha, fixed), *_subfields(coded, TEXT_LANGUAGES)])
    subtitles = _language_codes(_subfields(coded, SUBTITLE_LANGUAGES))
    note = _all_notes(record)
    others = [*_language_codes(_subfields(coded, OTHER_LANGUAGES)), *subtitles, *note.languages]

    every_language = _claims([*languages, *others], is_script=False)
    optional = _claims(note.minor_scripts, is_script=True)
    if note.scripts:  # they overrule each language that can be written in one of them
        required = _claims(note.scripts, is_script=True)
        written_in = {base_script(script) for script in note.scripts}
        optional += [claim for claim in every_language if not written_in & base_scripts(claim)]
    else:
        required = [] if subtitles else _claims(languages, is_script=False)
        optional += [claim for claim in every_language if claim not in required]
    return CatalogueEntry(
        names=match.names_in(record),
        required=tuple(required),
        optional=tuple(optional),
        languages=tuple(subtitles or languages or note.languages),
    )


def _all_notes(record: Record) -> LanguageNote:
    """Return what all of a record's fields 546 say together."""
    scripts: list[str] = []
    minor_scripts: list[str] = []
    languages: list[str] = []
    for field in record.get_fields(NOTE):
        is_about_a_part = bool(field.get_subfields("3"))
        its_scripts = minor_scripts if is_about_a_part else scripts
        its_scripts.extend(code for text in field.get_subfields("b") for code in read_scripts(text))
        for note in map(read_note, field.get_subfields("a")):
            its_scripts.extend(note.scripts)
            minor_scripts.extend(note.minor_scripts)
            languages.extend(note.languages)
    return LanguageNote(tuple(scripts), tuple(minor_scripts), tuple(languages))


def _subfields(fields: list[Field], codes: str) -> list[str]:
    """Return the values of the subfields whose code is one of the characters of `codes`."""
    return [value for field in fields for value in field.get_subfields(*codes)]


def _language_codes(cells: list[str]) -> list[str]:
    """Return the current code of each language in some subfields, once, and without `und`."""
    codes = (OBSOLETE.get(code, code) for cell in cells for code in split_cell(cell.lower()))
    return [*dict.fromkeys(code for code in codes if code not in SAYS_NOTHING)]


def _claims(texts: Iterable[str], is_script: bool) -> list[Claim]:
    return [Claim(text, is_script) for text in dict.fromkeys(texts)]
