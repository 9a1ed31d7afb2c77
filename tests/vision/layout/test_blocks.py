import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scriptid.vision.boxes import Boxes
from scriptid.vision.layout.blocks import group
from scriptid.vision.lines import Line
from tests.vision.sheets import level


def column(left, top, count, width=300):
    return [level(left, left + width, top + 30 * n) for n in range(count)]


def rows(*spans):
    """One line a row, from the left and right of each."""
    return [level(left, right, 30 * n) for n, (left, right) in enumerate(spans)]


def blocks(lines, **flips):
    return group(Boxes.of(lines, **flips))


def order(lines, **flips):
    return [n for block in blocks(lines, **flips) for n in block]


def is_in_order(lines):
    return order(lines) == [*range(len(lines))]


def test_a_heading_over_columns_comes_first_and_joins_neither():
    lines = column(330, 30, 3) + column(0, 30, 3) + column(0, 0, 1, 630)
    assert blocks(lines) == [[6], [3, 4, 5], [0, 1, 2]]


def test_columns_go_on_past_a_gap_that_crosses_both():
    lines = column(0, 0, 1, 630)
    for left in (0, 330):
        lines += column(left, 60, 4) + column(left, 250, 4)
    assert [block[0] for block in blocks(lines)] == [0, 1, 5, 9, 13]


def test_a_heading_across_the_page_ends_the_columns_above_it():
    above, below = ([*column(0, top, 5), *column(330, top, 5)] for top in (0, 240))
    assert is_in_order([*above, level(200, 430, 180), *below])


def test_one_line_across_a_gutter_does_not_shuffle_the_columns():
    left, right = column(0, 0, 12), column(330, 0, 12)
    left[5] = level(0, 620, 150)
    del right[5]
    assert is_in_order(left + right)


def test_a_running_head_and_a_footer_belong_to_no_column():
    head = [level(0, 60, 0), level(570, 630, 0)]
    foot = [level(0, 100, 450), level(500, 630, 450)]
    assert is_in_order(head + column(0, 45, 10) + column(330, 45, 10) + foot)


def test_footnotes_across_the_page_follow_both_columns():
    notes = [level(0, 630, 330 + 22 * n, 15) for n in range(3)]
    assert is_in_order(column(0, 0, 10) + column(330, 0, 10) + notes)


def test_right_to_left_columns_start_at_the_right():
    assert order(column(0, 0, 3) + column(330, 0, 3), flip_x=True) == [3, 4, 5, 0, 1, 2]


def test_a_table_is_read_across_and_each_cell_is_a_block():
    cells = [level(x, x + 60, y) for y in range(0, 360, 30) for x in range(0, 600, 150)]
    assert blocks(cells) == [[n] for n in range(len(cells))]


def test_a_glossary_is_read_across_within_each_of_its_columns():
    lines = []
    for left, lengths in ((0, (1, 3, 2, 2, 3, 1, 2)), (420, (2, 3, 2, 2, 3, 2))):
        tops = 30 * np.cumsum((0, *lengths[:-1]))
        for top, length in zip(tops, lengths, strict=True):
            lines += [level(left, left + 60, top), *column(left + 130, top, length, 240)]
    assert is_in_order(lines)


def test_speakers_and_their_speeches_take_turns():
    assert is_in_order(rows(*[(300, 400), (0, 200)] * 6))


@pytest.mark.parametrize(
    "paragraph", [[(30, 400), (0, 400), (0, 400), (0, 200)], [(0, 400), (20, 400), (20, 390)]]
)
def test_indents_and_hanging_indents_start_paragraphs(paragraph):
    assert [*map(len, blocks(rows(*paragraph * 4)))] == [len(paragraph)] * 4


def test_a_stanza_is_one_block():
    assert len(blocks(rows((0, 300), (0, 220), (0, 380), (0, 260), (0, 340), (0, 180)))) == 1


@given(st.lists(st.tuples(*[st.integers(1, 300)] * 4), min_size=1, max_size=40))
def test_every_line_is_in_one_block(places):
    lines = [level(x, x + width, y, height / 8) for x, y, width, height in places]
    assert sorted(order(lines)) == [*range(len(places))]


@settings(max_examples=40)
@given(st.lists(st.integers(2, 9), min_size=1, max_size=5), st.integers(-45, 315), st.randoms())
def test_columns_are_read_in_turn_at_any_angle_however_their_lines_were_found(counts, angle, rng):
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    upright = [line for n, count in enumerate(counts) for line in column(330 * n, 0, count)]
    lines = [Line(line.centerline @ [[cos, sin], [-sin, cos]], 20) for line in upright]
    shuffled = rng.sample(lines, len(lines))
    assert [shuffled[n] for n in order(shuffled)] == lines
