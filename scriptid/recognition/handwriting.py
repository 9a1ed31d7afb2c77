"""How far to believe that a page is handwritten, with its document's other pages as evidence.

No flag tells worn type from an even hand every time. So a page is read unless both it and its
document are surely handwritten, and its text must be better if either is likely to be.
"""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import pyarrow as pa

from scriptid.records import Page
from scriptid.scripts import NO_TEXT

SURE = 0.99
FEWEST_PAGES = 3  # with text. A shorter document is no evidence, and costs little to try
USUAL_CONFIDENCE = 0.9  # for the pages of index format 1, which stored none


@dataclass(frozen=True)
class Handwriting:
    """What is believed of one page."""

    probability: float  # the page's own, or its document's mean if that is higher
    # Whether lines that look handwritten go to the models for print, if no engine reads hands
    is_tried_as_print: bool

    @property
    def is_likely(self) -> bool:
        return self.probability > 0.5


class DocumentEvidence:
    """Knows how likely the pages of each document are to be handwritten."""

    def __init__(self, pages: pa.Table) -> None:
        """`pages` are rows of the index's table of that name."""
        by_document = defaultdict(list)
        columns = ["document", "script", "handwritten", "handwritten_confidence"]
        for row in pages.select(columns).to_pylist():
            if row["script"] not in (None, NO_TEXT):
                own = _probability(row["handwritten"], row["handwritten_confidence"])
                by_document[row["document"]].append(own)
        self._means = {name: fmean(own) for name, own in by_document.items()}
        self._surely_handwritten = {
            name
            for name, own in by_document.items()
            if len(own) >= FEWEST_PAGES and self._means[name] >= SURE
        }

    def of(self, page: Page) -> Handwriting:
        own = _probability(page.handwritten, page.handwritten_confidence)
        if page.corrected and page.handwritten_confidence == 1:  # a person has said so
            return Handwriting(own, is_tried_as_print=False)
        # On a corrected page of print, a person may have marked the handwritten lines.
        may_be_marked = page.corrected and not page.handwritten
        is_sure = own >= SURE and page.document in self._surely_handwritten
        probability = max(own, self._means.get(page.document, own))
        return Handwriting(probability, is_tried_as_print=not (is_sure or may_be_marked))


def _probability(is_handwritten: bool | None, confidence: float | None) -> float:
    """Turn a flag, and the probability that it is right, into the probability of handwriting."""
    confidence = USUAL_CONFIDENCE if confidence is None else confidence
    return confidence if is_handwritten else 1 - confidence
