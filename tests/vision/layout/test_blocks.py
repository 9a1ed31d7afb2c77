import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scriptid.vision.layout.blocks import group


def column(left, top, count, width=200):
    return [(left, top + 30 * n, left + width, top + 30 * n + 20) for n in range(count)]


def blocks(boxes, kinds=None):
    return group(np.array(boxes, float), kinds or [None] * len(boxes))


def test_a_heading_over_columns_comes_first_and_joins_neither():
    boxes = column(230, 30, 3) + column(0, 30, 3) + column(0, 0, 1, 430)
    assert blocks(boxes) == [[6], [3, 4, 5], [0, 1, 2]]


def test_columns_go_on_past_a_gap_that_crosses_both():
    boxes = column(0, 0, 1, 430)
    for left in (0, 230):
        boxes += column(left, 60, 3) + column(left, 220, 3)
    assert [block[0] for block in blocks(boxes)] == [0, 1, 4, 7, 10]


def test_a_change_of_script_starts_a_block_but_digits_do_not():
    assert blocks(column(0, 0, 4), ["Latn", None, "Latn", "Grek"]) == [[0, 1, 2], [3]]


@given(st.lists(st.tuples(*[st.integers(1, 300)] * 4), min_size=1, max_size=25))
def test_every_line_is_in_one_block(places):
    found = blocks([(x, y, x + width, y + height) for x, y, width, height in places])
    assert sorted(n for block in found for n in block) == list(range(len(places)))


@given(st.lists(st.integers(2, 6), min_size=1, max_size=4), st.randoms())
def test_columns_are_read_in_turn_however_their_lines_were_found(counts, rng):
    boxes = [box for n, count in enumerate(counts) for box in column(230 * n, 0, count)]
    shuffled = rng.sample(boxes, len(boxes))
    assert [shuffled[n] for block in blocks(shuffled) for n in block] == boxes
