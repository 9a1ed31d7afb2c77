from dataclasses import replace

import pyarrow as pa

from scriptid.recognition.handwriting import DocumentEvidence
from scriptid.records import Page, fields_of


def page(handwritten, confidence, **more):
    answer = {"handwritten": handwritten, "handwritten_confidence": confidence, "script": "Latn"}
    return replace(Page(document="book", page=1, source="1.png", **answer), **more)


def verdict(own, *others):
    rows = [fields_of(each) for each in (own, *others)]
    found = DocumentEvidence(pa.Table.from_pylist(rows)).of(own)
    return found.is_tried_as_print, found.is_likely


def test_a_page_is_tried_unless_it_and_its_document_are_surely_handwritten():
    hand, printed = page(True, 0.999), page(False, 0.99)
    assert verdict(hand, hand, hand, page(False, 0.9, script="Zxxx")) == (False, True)
    assert verdict(hand, hand) == (True, True)
    assert verdict(hand, printed, printed) == (True, True)
    assert verdict(page(True, 0.8), *[hand] * 99) == (True, True)


def test_print_in_a_handwritten_document_is_suspect():
    assert verdict(page(False, 0.9), *[page(True, 0.95)] * 3) == (True, True)
    assert verdict(page(False, 0.9), page(True, 0.95, document="other")) == (True, False)


def test_a_person_s_word_is_final():
    assert verdict(page(True, 1, corrected=True), page(False, 0.99)) == (False, True)
    assert verdict(page(False, 1, corrected=True), *[page(True, 0.99)] * 3) == (False, False)
