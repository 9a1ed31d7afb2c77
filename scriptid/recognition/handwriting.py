"""How far to believe that a page is handwritten, with its document's other pages as evidence.

No flag tells worn type from an even hand every time. So a page is read unless both it and its
document are surely handwritten, and its text must be better if either is likely to be.
"""

from collections import defaultdict
from dataclasses import dataclass

import pyarrow as pa

from scriptid.records import Page
from scriptid.scripts import NO_TEXT

SURE = 0.99
USUAL_CONFIDENCE = 0.9  # for the pages of index format 1, which stored none


@dataclass(frozen=True)
class Handwriting:
    probability: float  # that the page is handwritten, or else that its document's pages are
    is_tried_as_print: bool  # those of its lines that look handwritten, if no engine reads hands

    @property
    def is_likely(self) -> bool:
        return self.probability > 0.5


class DocumentEvidence:
    def __init__(self, pages: pa.Table) -> None:
        """`pages` are rows of the index's table of that name."""
        by_document = defaultdict(list)
        columns = ["document", "script", "handwritten", "handwritten_confidence"]
        for row in pages.select(columns).to_pylist():
            if row["script"] not in (None, NO_TEXT):
                own = _probability(row["handwritten"], row["handwritten_confidence"])
                by_document[row["document"]].append(own)
        self._means = {name: sum(own) / len(own) for name, own in by_document.items()}

    def of(self, page: Page) -> Handwriting:
        own = _probability(page.handwritten, page.handwritten_confidence)
        if page.corrected and page.handwritten_confidence == 1:  # a person has said so
            return Handwriting(own, is_tried_as_print=False)
        document = self._means.get(page.document, own)
        # On a corrected page of print, a person may have marked the handwritten lines.
        may_be_marked = page.corrected and not page.handwritten
        is_sure = may_be_marked or min(own, document) >= SURE
        return Handwriting(max(own, document), is_tried_as_print=not is_sure)


def _probability(is_handwritten: bool | None, confidence: float | None) -> float:
    confidence = USUAL_CONFIDENCE if confidence is None else confidence
    return confidence if is_handwritten else 1 - confidence
