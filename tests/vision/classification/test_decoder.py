"""The decoder, on predictions made up so that the right answer is known."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.vision.calibration import Calibration
from scriptid.vision.classification.decoder import Decoder
from scriptid.vision.classification.handwriting import handwritten_lines
from scriptid.vision.classification.scores import PageScores
from tests.vision.classification.made_up import ABOUT, CLASSES, prediction


def judge(readings, expect=()):
    calibration = Calibration(**ABOUT["calibration"] | {"han_middle": 0})
    return Decoder(PageScores(readings, CLASSES, expect), calibration)


def test_a_doubtful_line_follows_its_page_and_a_clear_one_does_not():
    doubtful, clear = prediction(*[{"Telu": 0.6, "Knda": 0.4}] * 20), prediction(*["Telu"] * 20)
    lines = judge([prediction(*["Knda"] * 20)] * 9 + [doubtful]).lines
    assert lines[-1].script == "Knda"
    assert lines[-1].confidence < lines[0].confidence
    assert judge([prediction(*["Knda"] * 20)] * 9 + [clear]).lines[-1].script == "Telu"


@pytest.mark.parametrize(
    ("guest", "listed"),
    [("Latn", ["Telu", "Latn"]), ("Deva", ["Telu", "Deva"]), ("Knda", ["Telu"])],
)
def test_two_words_list_a_script_unless_the_whole_page_leans_towards_it(guest, listed):
    body = [prediction(*[{"Telu": 0.97, "Knda": 0.02}] * 40)] * 40
    quoting = prediction(*["Telu"] * 10, *[guest] * 4, *["Telu"] * 10)
    _, shares = judge([*body, quoting, quoting]).page()
    assert [share.script for share in shares] == listed


def test_what_is_expected_settles_only_a_close_call():
    close = [prediction(*[{"Telu": 0.6, "Knda": 0.4}] * 20)]
    assert judge(close).page()[0].script == "Telu"
    assert judge(close, ["Knda"]).page()[0].script == "Knda"
    assert judge([prediction(*["Telu"] * 20)], ["Knda"]).page()[0].script == "Telu"


def test_han_among_kana_is_japanese():
    _, shares = judge([prediction(*["Jpan"] * 12)] * 3 + [prediction(*["Hant"] * 12)] * 2).page()
    assert [share.script for share in shares] == ["Jpan"]


@pytest.mark.parametrize(("simple", "code"), [(0.8, "Hans"), (0.5, "Hani"), (0.2, "Hant")])
def test_han_names_its_form_only_where_the_text_shows_it(simple, code):
    assert (
        judge([prediction(*[{"Hans": simple, "Hant": 1 - simple}] * 12)]).page()[0].script == code
    )


def test_digits_show_no_script():
    digits = prediction(*["Zyyy"] * 5)
    assert judge([digits]).page()[0].script == "Zyyy"
    decoder = judge([digits, prediction(*["Taml"] * 9)])
    assert [line.script for line in decoder.lines] == ["Zyyy", "Taml"]
    assert [share.script for share in decoder.page()[1]] == ["Taml"]


@given(
    st.lists(st.lists(st.sampled_from(CLASSES), min_size=1, max_size=12), min_size=1, max_size=6)
)
def test_shares_add_up_and_hold_every_lines_script(lines):
    decoder = judge([prediction(*frames) for frames in lines])
    page, shares = decoder.page()
    parts = [share.share for share in shares]
    assert sum(parts) == pytest.approx(1, abs=0.01)
    assert parts == sorted(parts, reverse=True)
    assert page.script == shares[0].script
    assert {line.script for line in decoder.lines} <= {"Zyyy", *(share.script for share in shares)}
    assert all(0 <= label.confidence <= 1 for label in [page, *decoder.lines])


def test_print_that_only_resembles_a_script_is_not_given_its_name_with_confidence():
    resembling = {"Deva": 0.7, "Beng": 0.1, "Guru": 0.1, "Orya": 0.1}
    label, _ = judge([prediction(*[resembling] * 20)] * 20).page()
    assert (label.script, label.confidence < 0.5) == ("Deva", True)


def test_one_clear_word_is_listed_on_a_clean_page_and_not_on_a_doubtful_one():
    def listed(host):
        mixed = prediction(*[host] * 8, *["Grek"] * 6, *[host] * 8)
        return [s.script for s in judge([mixed] + [prediction(*[host] * 30)] * 30).page()[1]]

    assert listed("Latn") == ["Latn", "Grek"]
    assert listed({"Latn": 0.6, "Cyrl": 0.4}) == ["Latn"]


def test_a_word_too_short_to_list_its_script_still_has_its_own_label():
    mixed = prediction(*["Latn"] * 8, *["Grek"] * 4, *["Latn"] * 8)
    decoder = judge([mixed] + [prediction(*["Latn"] * 30)] * 40)
    assert [share.script for share in decoder.page()[1]] == ["Latn"]
    assert [word.script for word in decoder.words(0, [(64, 128), (128, 192)])] == ["Latn", "Grek"]


@pytest.mark.parametrize("host", ["Jpan", "Kore"])
def test_whole_lines_of_han_beside_japanese_or_korean_are_chinese(host):
    own, chinese = prediction(*[host, host, "Hant"] * 10), prediction(*["Hant"] * 30)
    decoder = judge([own] * 5 + [chinese] * 6)
    assert [line.script for line in decoder.lines] == [host] * 5 + ["Hant"] * 6


def test_one_word_seldom_proves_a_script_unknown_and_a_page_does():
    leaning = {"Zzzz": 0.6, "Beng": 0.4}
    assert judge([prediction(*[leaning] * 4)]).page()[0].script == "Beng"
    assert judge([prediction(*[leaning] * 30)] * 20).page()[0].script == "Zzzz"


def test_a_long_formula_shows_no_script_unless_it_holds_a_word():
    formula = [{"Zyyy": 0.8, "Latn": 0.2}] * 30
    lines = judge([prediction(*formula), prediction(*formula, *["Latn"] * 4)]).lines
    assert [line.script for line in lines] == ["Zyyy", "Latn"]


def test_a_line_follows_its_page_as_to_handwriting_unless_it_clearly_differs():
    lines = [replace(prediction(*["Latn"] * 9), handwritten=n) for n in [-6] * 8 + [2, 7]]
    found, confidence = handwritten_lines(PageScores(lines, CLASSES, ()), [0, 1])
    assert found == [False] * 9 + [True]
    assert 0.9 < confidence < 1
    _, less = handwritten_lines(PageScores(lines[-4:], CLASSES, ()), [0, 1])
    assert less < confidence
