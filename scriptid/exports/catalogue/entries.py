"""What a catalogue says of one document, whatever the format of its file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pymarc import Field


class Claim(NamedTuple):
    """A language or script that a catalogue gives a document."""

    text: str  # as the catalogue spells it
    is_script: bool


@dataclass(frozen=True)
class CatalogueEntry:
    """What one MARC record, or one document's rows in a CSV file, say of it."""

    names: tuple[str, ...]  # any of which may be that of the document or item
    required: tuple[Claim, ...]  # the pages must show a script of each
    optional: tuple[Claim, ...]  # the pages may show their scripts, but need not
    languages: tuple[str, ...]  # of its text


@dataclass(frozen=True)
class CataloguePiece:
    """A stretch of a catalogue's file: a record, a damaged record, or what lies between records.

    The `data` of a MARC file's pieces add up to the whole file. A CSV file's have only an `entry`.
    """

    data: bytes
    entry: CatalogueEntry | None = None  # of a record that could be read
    place: str = ""  # of a record, such as "record 7, at byte 5120"
    damage: str | None = None  # why the record cannot be read
    is_unimarc: bool = False
    named_scripts: frozenset[str] = frozenset()  # that 546 $b already gives the whole item
    free_link: int = 1  # a link number that no subfield $8 of the record has
    # Returns the record's bytes with some fields added
    with_fields: Callable[[Sequence[Field]], bytes] | None = None
