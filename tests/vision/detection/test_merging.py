import pytest

from scriptid.vision.detection.merging import with_large_lettering
from tests.vision.sheets import level


@pytest.mark.parametrize(("left", "right"), [(60, 340), (480, 680), (250, 450), (60, 672)])
def test_a_part_of_a_line_that_a_coarse_view_finds_again_is_not_added(left, right):
    line = level(60, 672, 275, height=26)
    assert with_large_lettering([line], [level(left, right, 276, height=32)]) == [line]


def test_a_large_line_takes_the_place_of_its_scraps():
    scraps = [level(100, 130, 260, height=12), level(300, 340, 290, height=12)]
    caption = level(60, 600, 500)
    large = level(60, 600, 275, height=90)
    assert with_large_lettering([*scraps, caption], [large]) == [caption, large]


def test_two_lines_that_a_coarse_view_blurs_into_one_stay():
    lines = [level(60, 600, 250), level(60, 600, 300)]
    assert with_large_lettering(lines, [level(60, 600, 275, height=40)]) == lines
