"""From probabilities to text, without any model."""

from math import log

import numpy as np
import pytest

from scriptid.recognition.crops.crop import Word, text_of
from scriptid.recognition.lstm.beam import BeamSearch
from scriptid.recognition.lstm.direction import in_logical_order
from scriptid.recognition.lstm.spelling import Spelling

CODES = " ab12_"  # the two digits together make one character, and the last is the blank
SEARCH = BeamSearch([" ", "a", "b", "好"], [(0,), (1,), (2,), (3, 4)], blank=5)


def segments(*frames):
    """In each frame, the codes that it names are equally likely."""
    rows = [[(code in frame) / len(frame) for code in CODES] for frame in frames]
    return [*SEARCH.segments(np.array(rows))]


@pytest.mark.parametrize(
    ("frames", "text"), [("aab", "ab"), ("a_ab", "aab"), ("___", ""), ("a1_22b", "a好b")]
)
def test_repeats_and_blanks_fall_away(frames, text):
    assert [segment.texts for segment in segments(*frames)] == [{text: 0}]


def test_a_text_has_the_probability_of_all_its_paths():
    [segment] = segments("a_", "a_")
    assert segment.texts == pytest.approx({"a": log(0.75), "": log(0.25)})


def test_a_line_is_cut_only_at_its_sure_spaces():
    first, second = segments("a", " _", "b", " ", "a")
    assert (first.end, first.texts.keys(), second.texts.keys()) == (3, {"ab", "a b"}, {"a"})


def test_a_long_doubtful_segment_does_not_underflow():
    [segment] = segments(*["ab", "_"] * 1500)
    assert max(segment.texts.values()) == pytest.approx(1500 * log(0.5))


@pytest.mark.parametrize(
    ("texts", "best"),
    [
        ({"tbe": -0.5, "the": -1.5}, "the"),
        ({"Tbe,": -0.5, "The,": -1.5}, "The,"),
        ({"tbe": -0.1, "the": -6}, "tbe"),
        ({"thebody": -0.5, "the body": -2}, "the body"),
        ({"b0y": -0.5, "boy": -1.5}, "boy"),
        ({"人人生而自由": -0.5, "人人自由": -0.6}, "人人生而自由"),
    ],
)
def test_spelling_settles_close_calls(texts, best):
    assert Spelling({"the", "body"}).best(texts) == best


@pytest.mark.parametrize(
    ("from_the_left", "logical"),
    [
        (["םלוע", "םולש"], "שלום עולם"),
        ([".1948-ב", "םולש"], "שלום ב-1948."),
        (["םלוע", "New", "York", "3.14ב", "םולש"], "שלום ב3.14 New York עולם"),
    ],
)
def test_numbers_and_latin_keep_their_order_in_right_to_left_text(from_the_left, logical):
    assert text_of(in_logical_order([*map(Word, from_the_left)])) == logical
