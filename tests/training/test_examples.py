"""The training examples, made from the fonts that matplotlib brings."""

from pathlib import Path
from random import Random

import cv2
import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scriptid.training.examples import windows
from scriptid.training.examples.cutting import WINDOW_SHAPE, cut
from scriptid.training.examples.framing import Framing
from scriptid.training.examples.labels import IGNORE, LETTER_LABELS, probabilities
from scriptid.training.examples.line_bank import render_lines
from scriptid.training.synthesis import passages, tables
from scriptid.training.synthesis.alphabets import clusters
from scriptid.training.synthesis.assets import open_materials
from scriptid.training.synthesis.design import Design
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.layout import Area, Sheet
from scriptid.training.synthesis.pages import PageSpec, outline, render
from scriptid.training.synthesis.pen import Pen, paths_of, thin
from scriptid.training.synthesis.spelling import OLD_ALPHABETS
from scriptid.training.synthesis.styles import Style
from scriptid.training.synthesis.typeset import Setter
from scriptid.vision.inputs import FRAMES, Orientation


@pytest.fixture(scope="module")
def assets():
    return open_materials(Path(matplotlib.get_data_path(), "fonts/ttf"))


def test_no_family_is_on_both_sides_of_the_split(assets):
    faces, _ = assets
    held = {(face.script, face.family) for face in faces if face.held_out}
    kept = {(face.script, face.family) for face in faces if not face.held_out}
    assert held
    assert held.isdisjoint(kept)


def test_a_window_has_a_script_only_when_it_is_the_right_way_up(assets):
    rng = Random(0)
    source = windows.Examples(render_lines(FontSet(*assets), 100, rng))
    examples = [source.example(windows.MIX, rng) for _ in range(300)]
    assert {example.orientation for example in examples} >= {
        Orientation.UPRIGHT,
        Orientation.FLIPPED,
    }
    for window, frames, _, orientation, *_ in examples:
        assert window.shape == WINDOW_SHAPE
        if orientation != IGNORE:
            flipped = orientation in (Orientation.FLIPPED, Orientation.FLIPPED_COLUMN)
            assert frames.count(IGNORE) == (FRAMES if flipped else 0)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_outlines_turn_with_their_page(assets, rotation):
    upright, turned = (
        render(FontSet(*assets), PageSpec(("Latn",), (400, 300), rotation=r), Random(1))
        for r in (0, rotation)
    )
    for upright_line, turned_line in zip(upright.lines, turned.lines, strict=True):
        x, y = outline(upright_line).mean(axis=0).astype(int)
        at_centre = upright.pixels[y, x]
        x, y = outline(turned_line).mean(axis=0).astype(int)
        assert at_centre in turned.pixels[y - 1 : y + 2, x - 1 : x + 2]


def test_thinning_leaves_one_unbroken_stroke():
    ink = np.zeros((20, 40), np.uint8)
    ink[7:13, 5:35] = 255
    assert thin(ink)[:, 9:31].sum(axis=0).tolist() == [1] * 22


def test_a_pen_keeps_dots_and_loops():
    ink = np.zeros((40, 60), np.uint8)
    cv2.circle(ink, (20, 20), 9, 255, 4)
    ink[19:21, 45:47] = 255
    drawn = Pen.round(2).draw(paths_of(ink, rounding=3), ink.shape, Random(0))
    assert drawn[20, 20] == 0
    assert drawn[18:23, 44:49].max() > 200
    assert cv2.connectedComponents((drawn < 128).view(np.uint8), connectivity=4)[0] == 3


def test_every_label_is_a_distribution():
    assert probabilities().sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("word", "letters"),
    [("क्षत्रिय", ["क्ष", "त्रि", "य"]), ("ខ្មែរ", ["ខ្មែ", "រ"]), ("שָׁלוֹם", ["שָׁ", "ל", "וֹ", "ם"])],
)
def test_a_stack_of_consonants_and_its_marks_are_one_letter(word, letters):
    assert clusters(word) == letters


def test_old_forms_spell_the_same_letters():
    assert [forms.convert("ქართლი") for forms in OLD_ALPHABETS["Geor"]] == ["ⴕⴀⴐⴇⴊⴈ", "ႵႠႰႧႪႨ"]
    assert OLD_ALPHABETS["Grek"][0].convert("Λόγος") == "ⲗⲟⲅⲟⲥ"


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(Style), st.sampled_from(["Grek", "Hebr", "Armn"]))
def test_frames_are_labelled_by_what_lies_under_them(assets, seed, style, script):
    rng = Random(seed)
    line = Setter(FontSet(*assets), script, rng, style).line(150, number_share=0)
    found = cut(line, Framing(neighbours_share=0, italic_share=0, slant_spread=0), rng)
    ink = found.pixels.reshape(len(found.pixels), FRAMES, -1).mean(axis=(0, 2))
    is_blank = np.equal(found.scripts, "Zxxx")
    assert set(found.scripts) <= {script, "Zxxx"}
    assert (ink[is_blank] < 255 / 3).all()  # at most the edge of a letter
    assert (found.letters[is_blank] == IGNORE).all()
    assert {*found.letters.ravel()} <= {IGNORE, *(ord(c) % LETTER_LABELS for c in line.text)}


@pytest.mark.parametrize("seed", range(5))
def test_a_drop_capital_is_a_line_that_no_other_runs_through(assets, seed):
    rng = Random(seed)
    sheet = Sheet((600, 600), rng, 20)
    setter = Setter(FontSet(*assets), "Latn", rng)
    while len(sheet.lines) < 4:
        sheet.lines.clear()
        passages.paragraph(sheet, setter, Area(0, 20, 600, 580), Design(drop_capital_share=1))
    capital, first, second, *_ = sheet.lines
    assert len(capital.line.text) == 1
    assert capital.height > 1.25 * first.height
    assert capital.centerline[-1, 0] < min(first.centerline[0, 0], second.centerline[0, 0])


def test_each_row_of_contents_is_a_title_and_a_number(assets):
    rng = Random(0)
    sheet = Sheet((600, 600), rng, 20)
    setter = Setter(FontSet(*assets), "Latn", rng)
    tables.contents(sheet, setter, Area(0, 0, 600, 600), Design())
    titles, numbers = sheet.lines[::2], sheet.lines[1::2]
    assert len(titles) >= 3
    for title, number in zip(titles, numbers, strict=True):
        assert number.line.text.isdecimal()
        assert number.centerline[-1, 0] == pytest.approx(600, abs=1)
        left, y = title.centerline[-1].astype(int)
        right, _ = number.centerline[0].astype(int)
        assert sheet.ink[y : y + 10, left + 2 : right - 2].any()
