from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.index.text.folding import fold, is_hyphenated
from scriptid.index.text.matching import Phrase, within


def found(text, *lines, partial=False):
    folded = pa.array(["before ", *map(fold, lines)])[1:]
    spans = Phrase(text, partial).spans(folded, np.array([*map(is_hyphenated, lines)]))
    return within(spans, len(lines)).tolist()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("ecole", "L\u2019ÉCOLE, dit-il"),
        ("STRASSE", "die Straße"),
        ("first", "\ufb01r\u017ft"),
        ("istanbul", "İSTANBUL"),
        ("lodz", "Łódź"),
        ("krsna", "Kṛṣṇa"),
        ("ΛΟΓΟΣ", "ὁ λόγος"),
        ("τω", "τῷ"),
        ("елка", "Ёлка"),
        ("שלום", "שָׁלוֹם"),
        ("كتاب", "کِتَـاب"),
        ("\ufedb\ufe98\ufe8e\ufe8f", "كتاب"),
        ("\u095b\u0930", "\u091c\u093c\u0930"),
        ("धर्म", "धर्म।"),
        ("\u0d05\u0d35\u0d7b", "\u0d05\u0d35\u0d28\u0d4d\u200d"),
        ("图书", "国家图 书馆"),
        ("ガス", "都市ｶﾞｽ"),
        ("dna", "人类DNA序列"),
        ("ภาษา", "เรียนภาษาไทย"),
        ("서울", "서울에서"),
        ("བོད་ཡིག", "བོད་ཡིག་གི"),
        ("100%", "100 % sure"),
    ],
)
def test_the_same_word_is_found(text, line):
    assert found(text, line) == found(normalize("NFD", text), normalize("NFD", line)) == [0]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("कल", "कुल काल कला"),
        ("கல", "கல்"),
        ("ไม", "ไม้"),
        ("かす", "がす"),
        ("가", "각"),
        ("cat", "concatenate cats"),
        ("a%", "abc"),
        ("a_c", "abc"),
        (".*", "abc"),
    ],
)
def test_another_word_is_not(text, line):
    assert found(text, line) == []


def test_a_part_of_a_word_is_found_on_request():
    assert found("cat", "concatenate", partial=True) == [0]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("the international law", [0, 1]),
        ("international", [0, 1]),
        ("inter-national", [0, 1]),
        ("national", [1]),
        ("law of 中文", [1, 3, 2, 4]),
        ("lawof", []),
        ("ternational", []),
    ],
)
def test_a_phrase_goes_on_past_the_end_of_a_line(text, lines):
    assert found(text, "the inter-", "national law", "—", "of 中", "文") == sorted(lines)


WORDS = st.lists(st.sampled_from(["a", "ab", "b", "é"]), max_size=4)


@given(st.lists(WORDS.filter(bool), min_size=1, max_size=6), WORDS.filter(bool))
def test_matches_are_those_of_a_plain_search_through_the_words(lines, phrase):
    words = [(number, word) for number, line in enumerate(lines) for word in line]
    runs = (words[start : start + len(phrase)] for start in range(len(words)))
    expected = {number for run in runs if [w for _, w in run] == phrase for number, _ in run}
    assert found(" ".join(phrase), *map(" ".join, lines)) == sorted(expected)


@given(st.text())
def test_the_unicode_form_makes_no_difference(text):
    assert fold(normalize("NFD", text)) == fold(text)
