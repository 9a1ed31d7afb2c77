import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scriptid.vision.boxes import Boxes
from scriptid.vision.layout.reading_order import reading_order
from scriptid.vision.lines import Line
from tests.vision.sheets import level, pyramid

PORTRAIT, LANDSCAPE = (1400, 1000), (1000, 1400)


def column(left, top, count, width=500, height=20):
    return [level(left, left + width, top + 1.5 * height * n, height) for n in range(count)]


def blocks(lines, page=PORTRAIT, **flips):
    pixels = np.full(page, 230, np.uint8) if isinstance(page, tuple) else page
    return reading_order(pyramid(pixels), Boxes.of(lines, **flips), is_printed=True)


def order(*arguments, **flips):
    return [line for block in blocks(*arguments, **flips) for line in block]


def test_a_drop_capital_starts_its_paragraph():
    lines = [*column(160, 100, 3, 440), *column(100, 190, 3), level(100, 152, 128, 70)]
    assert blocks(lines) == [[6, 0, 1, 2, 3, 4, 5]]


@pytest.mark.parametrize("left", [70, 720])
def test_side_notes_follow_the_paragraph_that_they_stand_beside(left):
    text = [*column(200, 100, 6), *column(200, 330, 6)]
    notes = [*column(left, 130, 3, 110, 14), *column(left, 390, 1, 110, 14)]
    assert blocks(text + notes) == [[*range(6)], [12, 13, 14], [*range(6, 12)], [15]]


def test_the_numbers_of_a_list_are_no_side_notes():
    lines = []
    for top in (100, 190, 280):
        lines += [level(140, 170, top, 18), *column(200, top, 2), level(200, 490, top + 60)]
    assert order(lines) == [*range(12)]


def page_with_head_and_foot(left):
    head = [level(left, left + 30, 60), level(left + 180, left + 320, 60)]
    return [*head, *column(left, 120, 12), level(left, left + 450, 900, 15)]


def test_facing_pages_come_one_after_the_other():
    lines = page_with_head_and_foot(100) + page_with_head_and_foot(800)
    assert order(lines, LANDSCAPE) == [*range(30)]
    assert order(lines, LANDSCAPE, flip_x=True)[2:15] == [*range(17, 30)]
    assert order(lines, (2000, 1400))[:4] == [0, 1, 15, 16]  # two columns of one page


@pytest.mark.parametrize("degrees", [0, 0.6, 90])
def test_a_ruled_table_is_read_cell_by_cell(degrees):
    page = np.full((1000, 1000), 230, np.uint8)
    lines = column(100, 60, 2, 800)
    wanted = [[0, 1]]
    for row, counts in enumerate([(1, 1, 1), (1, 3, 2), (2, 2, 1), (1, 2, 3)]):
        for left, count in zip((110, 380, 650), counts, strict=True):
            wanted.append([*range(len(lines), len(lines) + count)])
            lines += column(left, 175 + 120 * row, count, 235)
    for y in range(150, 640, 120):
        page[y : y + 2, 100:910] = 40
    page[150:632, [100, 370, 640, 909]] = 40
    lines += column(100, 700, 2, 800)
    turn = cv2.getRotationMatrix2D((500, 500), -degrees, 1)
    turned = [Line(line.centerline @ turn[:, :2].T + turn[:, 2], line.height) for line in lines]
    page = cv2.warpAffine(page, turn, (1000, 1000), borderValue=230)
    assert blocks(turned, page) == [*wanted, [len(lines) - 2, len(lines) - 1]]


PLACES = st.tuples(
    st.integers(0, 900), st.integers(10, 600), st.integers(0, 900), st.integers(8, 70)
)


@settings(max_examples=60)
@given(st.lists(PLACES, min_size=1, max_size=40))
def test_every_line_is_read_exactly_once(places):
    page = np.full(LANDSCAPE, 230, np.uint8)
    page[::110] = 40
    lines = [level(left, left + width, middle, height) for left, width, middle, height in places]
    assert sorted(order(lines, page)) == [*range(len(lines))]
