"""Chooses the scripts that go into a MARC record, and the fields that say so."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pymarc import Field, Indicators, Subfield

from scriptid.exports.catalogue.entries import Entry, Piece
from scriptid.exports.catalogue.evidence import Evidence, FoundScript
from scriptid.exports.catalogue.findings import broad_scripts, finding
from scriptid.exports.catalogue.languages import broad
from scriptid.exports.catalogue.matching import Document
from scriptid.exports.markup import RELEASE, SOFTWARE
from scriptid.index.queries.filters import SURE
from scriptid.scripts import english_name

LIKELY = 0.5  # the confidence that is enough where a record's language has only that script


@dataclass(frozen=True)
class Update:
    data: bytes
    notes: list[str]  # what was written, and what was not


class Updater:
    """With `trusts_model`, a script that the model is sure of needs no support from the record."""

    def __init__(self, evidence: Evidence, trusts_model: bool) -> None:
        self._evidence = evidence
        self._trusts_model = trusts_model

    def update(self, piece: Piece, documents: list[Document]) -> Update:
        if not (piece.entry and piece.with_fields and documents):
            return Update(piece.data, [])
        is_agreed = not any(finding(document, piece.entry) for document in documents)
        chosen: list[FoundScript] = []
        withheld: list[FoundScript] = []
        for script in self._new_scripts(piece, documents):
            is_supported = is_agreed and _is_supported(script, piece.entry)
            is_trusted = self._trusts_model and script.stands_alone
            is_written = script.is_confirmed or is_supported or is_trusted
            (chosen if is_written else withheld).append(script)
        notes = []
        if withheld and is_agreed:  # any other record is listed already
            notes.append(f"not updated: {_names(withheld)} must be confirmed by a person")
        if not chosen:
            return Update(piece.data, notes)
        try:
            data = piece.with_fields(_fields(chosen, piece.free_link))
        except ValueError as error:
            return Update(piece.data, [f"not updated: {error}"])
        return Update(data, [f"updated: added {_names(chosen)} to 546 $b", *notes])

    def _new_scripts(self, piece: Piece, documents: list[Document]) -> list[FoundScript]:
        """Return each script that 546 $b lacks, with the most text first.

        Of a script that several volumes have, the best evidence counts.
        """
        found = [script for row in documents for script in self._evidence.scripts_of(row)]
        found.sort(key=lambda script: -script.amount)
        named = {broad(script) for script in piece.named_scripts}
        scripts = []
        for code in dict.fromkeys(broad(script.code) for script in found):
            own = [script for script in found if broad(script.code) == code]
            best = max(own, key=lambda script: (script.is_confirmed, script.confidence))
            is_one_variant = len({script.code for script in own}) == 1
            if code not in named:
                scripts.append(best if is_one_variant else replace(best, code=code))
        return scripts


def _is_supported(script: FoundScript, entry: Entry) -> bool:
    """Sanskrit is written in many scripts, so it supports any one of them only weakly."""
    choices = [broad_scripts(claim) for claim in (*entry.required, *entry.optional)]
    fitting = [scripts for scripts in choices if broad(script.code) in scripts]
    if not fitting:
        return False
    return script.confidence >= (LIKELY if min(map(len, fitting)) == 1 else SURE)


def _fields(scripts: list[FoundScript], link_number: int) -> list[Field]:
    """Return a new 546, and the 883 that gives its provenance. $8 links the two."""
    link = Subfield("8", f"{link_number}\\p")
    names = [Subfield("b", english_name(script.code)) for script in scripts]
    confidence = min(1 if script.is_confirmed else script.confidence for script in scripts)
    provenance = [
        Subfield("a", f"{SOFTWARE} {RELEASE}"),
        Subfield("c", f"{confidence:.2f}"),
        Subfield("d", f"{datetime.now(UTC):%Y%m%d}"),
    ]
    is_partly_by_a_person = any(script.is_confirmed for script in scripts)
    return [
        Field("546", Indicators(" ", " "), [link, *names]),
        Field("883", Indicators("1" if is_partly_by_a_person else "0", " "), [link, *provenance]),
    ]


def _names(scripts: list[FoundScript]) -> str:
    return " and ".join(english_name(script.code) for script in scripts)
