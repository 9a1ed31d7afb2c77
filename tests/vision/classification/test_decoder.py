"""The decoder, on predictions made up so that the right answer is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.models import model_files
from scriptid.models.description import read_description
from scriptid.vision.classification.decoder import Decoder
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.lines import Line

ABOUT = read_description(model_files())
CLASSES = tuple(ABOUT["classes"])


def prediction(*frames):
    """Each frame is a code that is nearly certain, or a dictionary of probabilities."""
    probabilities = np.full((len(frames), len(CLASSES)), 4e-4, np.float32)
    for row, frame in zip(probabilities, frames, strict=True):
        for code, probability in ({frame: 1} if isinstance(frame, str) else frame).items():
            row[CLASSES.index(code)] = probability
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    line = Line(np.array([[0, 0], [16.0 * len(frames), 0]]), 28)
    places = np.arange(len(frames)) * 16 + 8
    return LinePrediction(
        line=line,
        places=places,
        probabilities=probabilities,
        handwritten=-5,
        column=False,
    )


def judge(readings, expect=()):
    return Decoder(PageScores(readings, CLASSES, expect), ABOUT["calibration"] | {"han": [0]})


def test_a_doubtful_line_follows_its_page_and_a_clear_one_does_not():
    doubtful, clear = prediction(*[{"Telu": 0.6, "Knda": 0.4}] * 20), prediction(*["Telu"] * 20)
    lines = judge([prediction(*["Knda"] * 20)] * 9 + [doubtful]).lines
    assert lines[-1].script == "Knda"
    assert lines[-1].confidence < lines[0].confidence
    assert judge([prediction(*["Knda"] * 20)] * 9 + [clear]).lines[-1].script == "Telu"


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


def test_a_lone_word_is_found_though_it_is_too_little_to_list_its_script():
    mixed = prediction(*["Latn"] * 8, *["Grek"] * 4, *["Latn"] * 8)
    decoder = judge([mixed] + [prediction(*["Latn"] * 30)] * 40)
    assert [share.script for share in decoder.page()[1]] == ["Latn"]
    assert [word.script for word in decoder.words(0, [(64, 128), (128, 192)])] == ["Latn", "Grek"]
