"""Chooses the scripts that go into a MARC record, and the fields that say so."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pymarc import Field, Indicators, Subfield

from scriptid.exports.catalogue.entries import CatalogueEntry, CataloguePiece
from scriptid.exports.catalogue.evidence import Evidence, FoundScript
from scriptid.exports.catalogue.findings import base_scripts, finding
from scriptid.exports.catalogue.languages import base_script
from scriptid.exports.catalogue.matching import DocumentRow
from scriptid.exports.markup import RELEASE, SOFTWARE
from scriptid.index.queries.filters import SURE
from scriptid.scripts import english_name

LIKELY = 0.5  # the confidence that is enough where a record's language has only that script


@dataclass(frozen=True)
class Update:
    """A piece of a MARC file as it is to be written out, changed or not."""

    data: bytes
    notes: list[str]  # what was written, and what was not


class Updater:
    """Adds to records the scripts of their documents, where the evidence is good enough.

    A script is added if a person has confirmed it, or if the record agrees with the pages and names
    a language that fits the script. With `trusts_model`, so is one that is reliable without a
    record.
    """

    def __init__(self, evidence: Evidence, trusts_model: bool) -> None:
        self._evidence = evidence
        self._trusts_model = trusts_model

    def update(self, piece: CataloguePiece, documents: list[DocumentRow]) -> Update:
        """Return a piece with any new scripts of its `documents` added in 546 $b."""
        if not (piece.entry and piece.with_fields and documents):
            return Update(piece.data, [])
        is_agreed = not any(finding(document, piece.entry) for document in documents)
        chosen: list[FoundScript] = []
        withheld: list[FoundScript] = []
        for script in self._new_scripts(piece, documents):
            is_supported = is_agreed and _is_supported(script, piece.entry)
            is_trusted = self._trusts_model and script.is_reliable
            if script.is_confirmed or is_supported or is_trusted:
                chosen.append(script)
            else:
                withheld.append(script)
        notes = []
        if withheld and is_agreed:  # a record that disagrees is among the findings already
            notes.append(f"not updated: {_in_words(withheld)} must be confirmed by a person")
        if not chosen:
            return Update(piece.data, notes)
        try:
            data = piece.with_fields(_fields(chosen, piece.free_link))
        except ValueError as error:
            return Update(piece.data, [f"not updated: {error}"])
        return Update(data, [f"updated: added {_in_words(chosen)} to 546 $b", *notes])

    def _new_scripts(
        self, piece: CataloguePiece, documents: list[DocumentRow]
    ) -> list[FoundScript]:
        """Return each script that 546 $b lacks, with the most text first.

        Of a script that several volumes have, the best evidence counts.
        """
        found = [script for row in documents for script in self._evidence.scripts_of(row)]
        found.sort(key=lambda script: -script.amount)
        named = {base_script(script) for script in piece.named_scripts}
        scripts = []
        for code in dict.fromkeys(base_script(script.code) for script in found):
            in_volumes = [script for script in found if base_script(script.code) == code]
            best = max(in_volumes, key=lambda script: (script.is_confirmed, script.confidence))
            is_one_variant = len({script.code for script in in_volumes}) == 1
            if code not in named:
                scripts.append(best if is_one_variant else replace(best, code=code))
        return scripts


def _is_supported(script: FoundScript, entry: CatalogueEntry) -> bool:
    """Say whether a record names something that fits a script, and the model is sure enough.

    Sanskrit is written in many scripts, so it supports each only weakly, and the model must be
    sure. A language with a single script needs less.
    """
    scripts_by_claim = [base_scripts(claim) for claim in (*entry.required, *entry.optional)]
    fitting = [scripts for scripts in scripts_by_claim if base_script(script.code) in scripts]
    if not fitting:
        return False
    is_only_choice = any(len(scripts) == 1 for scripts in fitting)
    return script.confidence >= (LIKELY if is_only_choice else SURE)


def _fields(scripts: list[FoundScript], link_number: int) -> list[Field]:
    """Return a new 546, and the 883 that gives its provenance. $8 links the two."""
    link = Subfield("8", f"{link_number}\\p")  # the type p is for provenance
    names = [Subfield("b", english_name(script.code)) for script in scripts]
    confidence = min(1 if script.is_confirmed else script.confidence for script in scripts)
    provenance = [
        Subfield("a", f"{SOFTWARE} {RELEASE}"),
        Subfield("c", f"{confidence:.2f}"),
        Subfield("d", f"{datetime.now(UTC):%Y%m%d}"),
    ]
    # The first indicator of 883 is 1 for partly machine-generated, and 0 for fully.
    method = "1" if any(script.is_confirmed for script in scripts) else "0"
    return [
        Field("546", Indicators(" ", " "), [link, *names]),
        Field("883", Indicators(method, " "), [link, *provenance]),
    ]


def _in_words(scripts: list[FoundScript]) -> str:
    return " and ".join(english_name(script.code) for script in scripts)
