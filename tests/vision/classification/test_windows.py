import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.classification.windows import OVERHANG, Windows
from scriptid.vision.inputs import WINDOW_WIDTH
from scriptid.vision.lines import Line, points_along
from scriptid.vision.pyramid import Pyramid

SHAPES = st.lists(st.tuples(st.integers(5, 3000), st.integers(8, 90)), min_size=1, max_size=20)


def level_lines(shapes):
    return [Line(np.array([[0.0, 50], [length, 50]]), height) for length, height in shapes]


@given(SHAPES)
def test_windows_cover_each_line_from_its_start(shapes):
    lines = level_lines(shapes)
    windows = Windows.along(lines)
    for number, line in enumerate(lines):
        starts = windows.starts[windows.owners == number]
        width = WINDOW_WIDTH * windows.steps[windows.owners == number][0]
        gaps = np.diff([*starts, line.length]) - width
        assert starts[0] < 0
        assert gaps.clip(0).sum() <= OVERHANG * width + 0.2 * line.height + 1e-6


@given(SHAPES, st.integers(1, 200))
def test_some_windows_of_every_line_are_kept_and_none_twice(shapes, about):
    windows = Windows.along(level_lines(shapes))
    numbers = windows.some_of_each_line(about)
    assert (np.diff(numbers) > 0).all()
    assert set(windows.owners[numbers]) == set(range(len(shapes)))
    assert abs(len(numbers) - min(about, len(windows))) <= len(shapes)


@given(st.lists(st.floats(-50, 400), min_size=1))
def test_many_points_at_once_are_those_of_one_at_a_time(distances):
    bent = Line(np.array([[0.0, 0], [100, 12], [200, 3], [300, 0]]), 20)
    lines = [*level_lines([(40, 10)]), bent]
    found = points_along(lines, np.ones(len(distances), int), np.array(distances))
    assert found == pytest.approx(np.array([*map(bent.at, distances)]))


def test_a_window_of_a_turned_page_is_cut_upright():
    page = np.random.default_rng(0).integers(0, 256, (100, 300), np.uint8)
    level = Line(np.array([[22.8, 50], [140, 50]]), 28)
    [window] = Windows.along([level]).cut(Pyramid(ArrayScan(page), 1))
    assert (window == page[34:66, 20:148]).all()
    down = Line(np.array([[50, 22.8], [50, 140]]), 28)
    turned = Pyramid(ArrayScan(np.rot90(page, -1).copy()), 1)
    assert (Windows.along([down]).cut(turned) == window).all()
