"""What a catalogue says of one document, whatever the format of its file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pymarc import Field


class Claim(NamedTuple):
    text: str  # a language or script, as the catalogue spells it
    is_script: bool


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]  # any of which may be that of the document or item
    required: tuple[Claim, ...]  # the pages must show a script of each
    optional: tuple[Claim, ...]  # the pages may
    languages: tuple[str, ...]  # of its text


@dataclass(frozen=True)
class Piece:
    """A stretch of a MARC file: a record, a damaged record, or what lies between records."""

    data: bytes
    entry: Entry | None = None
    place: str = ""  # of a record, such as "record 7, at byte 5,120"
    damage: str | None = None
    is_unimarc: bool = False
    named_scripts: frozenset[str] = frozenset()  # in 546 $b, for the whole item
    free_link: int = 1  # a number that no subfield $8 has
    with_fields: Callable[[Sequence[Field]], bytes] | None = None  # returns the record with these
