"""The shipped detector, on pages whose lines are known."""

import numpy as np
import pytest
from PIL import Image

from scriptid.errors import ScriptidError
from scriptid.models import load_model
from scriptid.records import overlap
from scriptid.vision.detection import scales, views
from tests.vision.sheets import columns, pyramid


@pytest.fixture(scope="module")
def model():
    return load_model()


def regions(model, page, level="line"):
    return [each for each in model.analyse(pyramid(page).scan).regions if each.level == level]


@pytest.mark.parametrize("turns", range(4))
def test_baselines_follow_the_columns_on_a_turned_page(model, turns):
    page, places = columns(2, 14, gutter=30)
    numbered = np.rot90(np.arange(page.size).reshape(page.shape), -turns)
    starts = [line.baseline[0] for line in regions(model, np.rot90(page, -turns))]
    upright = np.array([divmod(numbered[y, x], page.shape[1])[::-1] for x, y in starts])
    assert (abs(upright - places).max(axis=0) <= (9, 3)).all()


@pytest.mark.parametrize("skew", [-44, -31, -12, 20, 38, 45])
def test_steep_lines_are_found_whole(model, skew):
    page = Image.fromarray(columns(2, 14)[0]).rotate(-skew, Image.BICUBIC, True, fillcolor=255)
    lines = regions(model, page)
    assert len(lines) == 28
    assert all(abs((line.angle - skew + 180) % 360 - 180) < 1.5 for line in lines)


def test_blocks_do_not_overlap_on_a_slightly_skewed_page(model):
    page, places = columns(2, 16, gutter=30)
    for x, y in places[3::4]:  # each paragraph ends in a short line
        page[y - 20 : y + 7, x + 200 : x + 400] = 255
    page = Image.fromarray(page).rotate(2, Image.BICUBIC, fillcolor=255)
    blocks = regions(model, page, "block")
    assert len(blocks) == 8
    assert not any(overlap(a.box, b.box) for a in blocks for b in blocks if a is not b)


def test_a_large_sheet_of_small_lines_is_found_in_tiles(model, monkeypatch):
    monkeypatch.setattr(scales, "FIRST_PIXELS", 60_000)  # as on a sheet ten times as large
    monkeypatch.setattr(views, "TILE", 1024)
    page, places = columns(9, 140, width=300, size=14, gutter=30)
    lines = model.analyser.segmenter.find_lines(pyramid(page))
    assert len(lines) == pytest.approx(len(places), rel=0.01)
    assert np.median([line.length for line in lines]) == pytest.approx(300, abs=10)


def test_paragraphs_that_pass_for_lines_on_a_large_sheet_are_looked_into(model, monkeypatch):
    monkeypatch.setattr(scales, "FIRST_PIXELS", 60_000)
    paragraph, _ = columns(1, 8, width=300, size=14, margin=80)
    assert len(model.analyser.segmenter.find_lines(pyramid(np.tile(paragraph, (9, 9))))) == 648


def test_a_sheet_with_too_many_lines_is_refused(model, monkeypatch):
    monkeypatch.setattr(scales, "FIRST_PIXELS", 60_000)
    monkeypatch.setattr(scales, "MOST_PIXELS", 1_000_000)
    page, _ = columns(9, 140, width=300, size=14, gutter=30)
    with pytest.raises(ScriptidError, match="Cut it into parts"):
        model.analyser.segmenter.find_lines(pyramid(page))
