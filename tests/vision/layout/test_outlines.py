import cv2
import numpy as np
import pytest

from scriptid.vision.layout.outlines import extents, outlines
from scriptid.vision.lines import Line
from tests.vision.sheets import columns, level, pyramid


def shapes(page, lines):
    return outlines(lines, extents(pyramid(page), lines), page.shape[::-1])


@pytest.mark.parametrize("negative", [False, True])
def test_the_baseline_is_where_the_letters_stand(negative):
    page, places = columns(1, 6, size=30)
    lines = [level(x, x + 400, y - 8, 29) for x, y in places]
    found = shapes(255 - page if negative else page, lines)
    for (baseline, polygon), (_, y) in zip(found, places, strict=True):
        assert (len(baseline), len(polygon)) == (2, 4)
        assert [point[1] for point in baseline] == pytest.approx([y, y], abs=2)


def test_marks_above_and_below_lie_inside_the_polygon():
    page, [(x, y)] = columns(1, 1, size=30)
    line = level(x, x + 400, y - 8, 29)
    marks = [(mark_x, y + rise) for mark_x in range(x + 20, x + 400, 40) for rise in (-28, 12)]

    def inside():
        polygon = np.array(shapes(page, [line])[0][1])
        return {cv2.pointPolygonTest(polygon, mark, False) > 0 for mark in marks}

    assert inside() == {False}
    for mark in marks:
        cv2.ellipse(page, mark, (5, 2), 0, 0, 360, 0, -1)
    assert inside() == {True}


def test_a_bent_line_keeps_its_bend_and_stays_on_the_page():
    line = Line(np.array([(0, 50), (100, 40), (200, 30), (300, 40), (400, 50)], float), 20)
    [(baseline, polygon)] = outlines([line], np.array([(-0.5, 0.25, 0.5)]), (401, 56))
    assert baseline == ((0, 55), (200, 35), (400, 55))
    assert polygon == ((0, 40), (200, 20), (400, 40), (400, 55), (200, 40), (0, 55))
