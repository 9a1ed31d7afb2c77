"""The weighing of evidence, on readings made up so that the right answer is known."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.models import model_files
from scriptid.vision.classification.decoder import Decoder
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.lines import Line

ABOUT = json.loads(model_files()["model.json"])
CLASSES = tuple(ABOUT["classes"])


def reading(*frames):
    """Each frame is a code that is nearly certain, or a dictionary of chances."""
    probabilities = np.full((len(frames), len(CLASSES)), 4e-4, np.float32)
    for row, frame in zip(probabilities, frames, strict=True):
        for code, chance in ({frame: 1} if isinstance(frame, str) else frame).items():
            row[CLASSES.index(code)] = chance
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    line = Line(np.array([[0, 0], [16.0 * len(frames), 0]]), 28)
    return LinePrediction(line, np.arange(len(frames)) * 16 + 8, probabilities, -5, False, True)


def judge(readings, expect=()):
    return Decoder(PageScores(readings, CLASSES, expect), ABOUT["calibration"] | {"han": [0]})


def test_a_doubtful_line_follows_its_page_and_a_clear_one_does_not():
    doubtful, clear = reading(*[{"Telu": 0.6, "Knda": 0.4}] * 20), reading(*["Telu"] * 20)
    lines = judge([reading(*["Knda"] * 20)] * 9 + [doubtful]).lines
    assert lines[-1].script == "Knda"
    assert lines[-1].confidence < lines[0].confidence
    assert judge([reading(*["Knda"] * 20)] * 9 + [clear]).lines[-1].script == "Telu"


def test_what_is_expected_settles_only_a_close_call():
    close = [reading(*[{"Telu": 0.6, "Knda": 0.4}] * 20)]
    assert judge(close).page()[0].script == "Telu"
    assert judge(close, ["Knda"]).page()[0].script == "Knda"
    assert judge([reading(*["Telu"] * 20)], ["Knda"]).page()[0].script == "Telu"


def test_han_among_kana_is_japanese():
    _, shares = judge([reading(*["Jpan"] * 12)] * 3 + [reading(*["Hant"] * 12)] * 2).page()
    assert [share.script for share in shares] == ["Jpan"]


@pytest.mark.parametrize(("simple", "code"), [(0.8, "Hans"), (0.5, "Hani"), (0.2, "Hant")])
def test_han_names_its_form_only_where_the_text_shows_it(simple, code):
    assert judge([reading(*[{"Hans": simple, "Hant": 1 - simple}] * 12)]).page()[0].script == code


def test_digits_show_no_script():
    digits = reading(*["Zyyy"] * 5)
    assert judge([digits]).page()[0].script == "Zyyy"
    verdict = judge([digits, reading(*["Taml"] * 9)])
    assert [line.script for line in verdict.lines] == ["Zyyy", "Taml"]
    assert [share.script for share in verdict.page()[1]] == ["Taml"]


@given(
    st.lists(st.lists(st.sampled_from(CLASSES), min_size=1, max_size=12), min_size=1, max_size=6)
)
def test_shares_add_up_and_hold_every_lines_script(lines):
    verdict = judge([reading(*frames) for frames in lines])
    page, shares = verdict.page()
    parts = [share.share for share in shares]
    assert sum(parts) == pytest.approx(1, abs=0.01)
    assert parts == sorted(parts, reverse=True)
    assert page.script == shares[0].script
    assert {line.script for line in verdict.lines} <= {"Zyyy", *(share.script for share in shares)}
    assert all(0 <= label.confidence <= 1 for label in [page, *verdict.lines])


def test_print_that_only_resembles_a_script_is_not_given_its_name_with_confidence():
    resembling = {"Deva": 0.7, "Beng": 0.1, "Guru": 0.1, "Orya": 0.1}
    label, _ = judge([reading(*[resembling] * 20)] * 20).page()
    assert (label.script, label.confidence < 0.5) == ("Deva", True)


def test_a_lone_word_is_found_though_it_is_too_little_to_list_its_script():
    mixed = reading(*["Latn"] * 8, *["Grek"] * 4, *["Latn"] * 8)
    verdict = judge([mixed] + [reading(*["Latn"] * 30)] * 40)
    assert [share.script for share in verdict.page()[1]] == ["Latn"]
    assert [word.script for word in verdict.words(0, [(64, 128), (128, 192)])] == ["Latn", "Grek"]
