"""Each document's languages: those that the user gives, and those that its fullest pages show."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from scriptid.errors import UsageError
from scriptid.exports.catalogue.languages import iso_639_3
from scriptid.exports.catalogue.records import catalogued_languages
from scriptid.exports.pages import Indexed
from scriptid.recognition.options import OcrOptions, split
from scriptid.recognition.reading.languages import language_of_model

Letters = Counter[tuple[str, str]]  # by script and language

MOST_SAMPLES, PAGES_A_SAMPLE = 3, 10  # for each script of a document
LEAST_SHARE = 0.2  # of a script's letters, for a language to count as the document's


@dataclass
class DocumentLanguages:
    everywhere: tuple[str, ...] = ()
    catalogued: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    found: dict[str, Letters] = field(default_factory=dict)

    @classmethod
    def given(cls, options: OcrOptions) -> Self:
        codes = {
            name: language_of_model(name) or iso_639_3(name) for name in split(options.languages)
        }
        if unknown := [name for name, code in codes.items() if not code]:
            raise UsageError(
                f"There is no language {unknown[0]!r}. "
                "Use ISO 639 codes or English names, such as hin,eng."
            )
        catalogued = (
            catalogued_languages(options.index, options.catalogue) if options.catalogue else {}
        )
        return cls(tuple(dict.fromkeys(map(str, codes.values()))), catalogued)

    def learn(self, document: str, letters: Letters) -> None:
        self.found.setdefault(document, Letters()).update(letters)

    def of(self, document: str) -> tuple[Sequence[str], dict[str, list[str]]]:
        """Return the user's languages for a document, and those found in each script."""
        letters, totals = self.found.get(document, Letters()), Counter[str]()
        for (script, _), count in letters.items():
            totals[script] += count
        known: dict[str, list[str]] = {script: [] for script in totals}
        for (script, language), count in letters.most_common():
            if count >= LEAST_SHARE * totals[script]:
                known[script].append(language)
        return self.everywhere or self.catalogued.get(document, ()), known


def fullest_pages(document: Iterable[Indexed]) -> list[Indexed]:
    """Return the few pages with the most print in each script."""
    best, count = defaultdict[str, list[tuple[float, int, Indexed]]](list), 0
    for count, found in enumerate(document, 1):
        page = found.page
        for part in () if page.handwritten else page.scripts:
            amount = part.share * len(found.regions) * (page.confidence or 0)
            best[part.script] = heapq.nlargest(
                MOST_SAMPLES, [*best[part.script], (amount, -count, found)]
            )
    chosen = {
        n: found for own in best.values() for _, n, found in own[: 1 + count // PAGES_A_SAMPLE]
    }
    return [*chosen.values()]
