"""How well each of a document's scripts is established, and so whether a record may name it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from scriptid.exports.catalogue.languages import broad
from scriptid.exports.catalogue.matching import Document
from scriptid.index import sql
from scriptid.index.corrections import log
from scriptid.index.manifest import open_index
from scriptid.index.queries.documents import script_totals
from scriptid.index.queries.filters import SURE
from scriptid.scripts import NO_SCRIPT, UNKNOWN
from scriptid.storage.store import Location

# The model is less reliable on a variant, such as Fraktur, than on a script. So a variant is named
# only with this confidence, on this many pages, and with this much of the script's text.
VARIANT_CONFIDENCE = 0.95
VARIANT_PAGES = 3
VARIANT_SHARE = 0.9


@dataclass(frozen=True)
class FoundScript:
    code: str  # a variant only where that is sure
    amount: float  # of text
    confidence: float
    is_confirmed: bool  # a person has given it to a page
    is_handwritten: bool

    @property
    def stands_alone(self) -> bool:
        """Say whether it can be published with no record to support it.

        The model is often sure of a wrong script in an unfamiliar hand, so that takes a person.
        """
        return self.is_confirmed or (self.confidence >= SURE and not self.is_handwritten)


@dataclass(frozen=True)
class _Total:
    script: str
    pages: int
    amount: float
    confidence: float
    handwritten: float  # the amount that is


class Evidence:
    def __init__(self, database: sql.Database, pages: str, corrections: log.Log) -> None:
        """`pages` is the SQL of such a table, with all the pages of its documents."""
        self._totals = defaultdict[str, list[_Total]](list)
        for document, *total in database.sql(f"FROM {script_totals(pages)}").fetchall():
            self._totals[document].append(_Total(*total))
        self._confirmed = defaultdict[str, set[str]](set)
        corrected = database.sql(f"SELECT document, content FROM {pages} WHERE corrected")
        for document, content in corrected.fetchall():
            if script := corrections.labels_of(content).script:
                self._confirmed[document].add(script)

    @classmethod
    def of_index(cls, index: Location) -> Self:
        store, _ = open_index(index)
        with sql.connect(store) as database:
            return cls(database, sql.table(store, "pages"), log.load(store))

    def scripts_of(self, document: Document) -> list[FoundScript]:
        """Return a document's `scripts` that a catalogue can name, with variants merged."""
        listed = dict.fromkeys(broad(share["script"]) for share in document["scripts"])
        name = document["document"]
        nameable = {broad(total.script) for total in self._totals[name]} - {NO_SCRIPT, UNKNOWN}
        return [self._found(name, script) for script in listed if script in nameable]

    def _found(self, document: str, script: str) -> FoundScript:
        totals = [total for total in self._totals[document] if broad(total.script) == script]
        confirmed = {code for code in self._confirmed[document] if broad(code) == script}
        amount = sum(total.amount for total in totals)
        main = max(totals, key=lambda total: total.amount)
        is_uniform = main.amount >= VARIANT_SHARE * amount and confirmed <= {main.script}
        is_clear = main.confidence >= VARIANT_CONFIDENCE and main.pages >= VARIANT_PAGES
        return FoundScript(
            code=main.script if is_uniform and (is_clear or confirmed) else script,
            amount=amount,
            confidence=round(sum(total.confidence * total.amount for total in totals) / amount, 4),
            is_confirmed=bool(confirmed),
            is_handwritten=sum(total.handwritten for total in totals) > amount / 2,
        )
