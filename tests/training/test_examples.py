"""The training examples, made from the fonts that matplotlib brings."""

from pathlib import Path
from random import Random

import matplotlib
import numpy as np
import pytest

from scriptid.training.networks import windows
from scriptid.training.networks.line_bank import render_lines
from scriptid.training.synthesis.assets import open_materials
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.handwriting import thin
from scriptid.training.synthesis.pages import PageSpec, outline, render
from scriptid.vision.inputs import FRAMES, Orientation


@pytest.fixture(scope="module")
def assets():
    return open_materials(Path(matplotlib.get_data_path(), "fonts/ttf"))


def test_no_family_is_on_both_sides_of_the_split(assets):
    held, kept = (
        {(f.script, f.family) for f in assets[0] if f.held_out == h} for h in (True, False)
    )
    assert held
    assert held.isdisjoint(kept)


def test_a_window_has_a_script_only_when_it_is_the_right_way_up(assets):
    rng = Random(0)
    source = windows.Examples(render_lines(FontSet(*assets), 100, rng))
    examples = [source.example(windows.MIX, rng) for _ in range(300)]
    assert {orientation for *_, orientation, _ in examples} >= {
        Orientation.UPRIGHT,
        Orientation.FLIPPED,
    }
    for window, frames, _, orientation, _ in examples:
        assert window.shape == windows.SHAPE
        if orientation != windows.IGNORE:
            flipped = orientation in (Orientation.FLIPPED, Orientation.FLIPPED_COLUMN)
            assert frames.count(windows.IGNORE) == FRAMES * flipped


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_outlines_turn_with_their_page(assets, rotation):
    upright, turned = (
        render(FontSet(*assets), PageSpec(("Latn",), (400, 300), rotation=r), Random(1))
        for r in (0, rotation)
    )
    for a, b in zip(upright.lines, turned.lines, strict=True):
        (x, y), (u, v) = (outline(p).mean(axis=0).astype(int) for p in (a, b))
        assert upright.pixels[y, x] in turned.pixels[v - 1 : v + 2, u - 1 : u + 2]


def test_thinning_leaves_one_unbroken_stroke():
    ink = np.zeros((20, 40), np.uint8)
    ink[7:13, 5:35] = 255
    assert thin(ink)[:, 9:31].sum(axis=0).tolist() == [1] * 22
