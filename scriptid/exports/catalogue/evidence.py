"""How well each of a document's scripts is established, and so whether a record may name it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from scriptid.exports.catalogue.languages import base_script
from scriptid.exports.catalogue.matching import DocumentRow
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
    """One of a document's scripts, with the evidence for it."""

    code: str  # a variant only where that is sure
    amount: float  # of text
    confidence: float
    is_confirmed: bool  # a person has given it to a page
    is_handwritten: bool

    @property
    def is_reliable(self) -> bool:
        """Whether it can be published even if no catalogue record supports it.

        The model is often sure of a wrong script in an unfamiliar hand, so handwriting needs a
        person.
        """
        return self.is_confirmed or (self.confidence >= SURE and not self.is_handwritten)


@dataclass(frozen=True)
class _ScriptTotal:
    """How much of one document is in one script or variant: a row of `script_totals`."""

    script: str
    pages: int
    amount: float
    confidence: float
    handwritten_amount: float


class Evidence:
    """How much text each script has in some documents, and which scripts people have confirmed."""

    def __init__(self, database: sql.Database, pages: str, corrections: log.Log) -> None:
        """`pages` is the name or SQL of a table of pages, which must have whole documents."""
        self._totals = defaultdict[str, list[_ScriptTotal]](list)
        for document, *total in database.sql(f"FROM {script_totals(pages)}").fetchall():
            self._totals[document].append(_ScriptTotal(*total))
        self._confirmed = defaultdict[str, set[str]](set)
        corrected = database.sql(f"SELECT document, content FROM {pages} WHERE corrected")
        for document, content in corrected.fetchall():
            if script := corrections.labels_of(content).script:
                self._confirmed[document].add(script)

    @classmethod
    def of_index(cls, index: Location) -> Self:
        """Return the evidence for every document of an index."""
        store, _ = open_index(index)
        with sql.connect(store) as database:
            return cls(database, sql.table(store, "pages"), log.load(store))

    def scripts_of(self, document: DocumentRow) -> list[FoundScript]:
        """Return a document's `scripts` that a catalogue can name, with variants merged."""
        listed = dict.fromkeys(base_script(share["script"]) for share in document["scripts"])
        name = document["document"]
        nameable = {base_script(total.script) for total in self._totals[name]} - {
            NO_SCRIPT,
            UNKNOWN,
        }
        return [self._weigh(name, script) for script in listed if script in nameable]

    def _weigh(self, document: str, script: str) -> FoundScript:
        """Add up a document's evidence for a script and its variants.

        The result names the main variant only if nearly all the text is in it, nobody has confirmed
        another, and either a person or the model is sure of it.
        """
        totals = [total for total in self._totals[document] if base_script(total.script) == script]
        confirmed = {code for code in self._confirmed[document] if base_script(code) == script}
        amount = sum(total.amount for total in totals)
        main = max(totals, key=lambda total: total.amount)
        is_uniform = main.amount >= VARIANT_SHARE * amount and confirmed <= {main.script}
        is_clear = main.confidence >= VARIANT_CONFIDENCE and main.pages >= VARIANT_PAGES
        return FoundScript(
            code=main.script if is_uniform and (is_clear or confirmed) else script,
            amount=amount,
            confidence=round(sum(total.confidence * total.amount for total in totals) / amount, 4),
            is_confirmed=bool(confirmed),
            is_handwritten=sum(total.handwritten_amount for total in totals) > amount / 2,
        )
