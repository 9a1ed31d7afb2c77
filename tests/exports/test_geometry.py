import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import LineString, Polygon, box

from scriptid.exports.content import Node
from scriptid.exports.geometry import block_outline, line_shape, points_text
from scriptid.records import Page, Region

PAGE = Page(document="a", page=1, source="1.png", width=200, height=200)
SLACK = 1.5  # pixels by which OCR-D lets a part reach out of its parent

places, sides = st.integers(0, 140), st.integers(0, 60)
boxes = st.tuples(places, places, sides, sides)
points = st.tuples(st.integers(-5, 205), st.integers(-5, 205))


def line(box, angle=0, direction="ltr", baseline=None, polygon=None):
    return Region("line", *box, angle, "Latn", 1, False, direction, 0, 0, baseline, polygon)


def as_written(shape):
    return [tuple(map(int, point.split(","))) for point in points_text(shape).split()]


@given(
    st.builds(
        line,
        boxes,
        st.floats(-360, 360),
        st.sampled_from(["ltr", "ttb"]),
        st.none() | st.lists(points, min_size=1, max_size=4).map(tuple),
        st.none() | st.lists(points, min_size=4, max_size=7).map(tuple),
    ),
    st.lists(boxes.map(line), max_size=3),
)
def test_any_line_gets_valid_shapes_that_lie_in_each_other(region, words):
    shape = line_shape(Node(region, [*map(Node, words)]), PAGE)
    outline = Polygon(as_written(shape.outline))
    for inner, outer in [
        (block_outline(region, [shape]), box(0, 0, 200, 200)),
        (shape.outline, block_outline(region, [shape])),
        *((shape.word_outline(word), outline.buffer(SLACK)) for word in words),
    ]:
        written = as_written(inner)
        assert len(written) >= 4
        assert Polygon(written).is_valid
        assert outer.covers(Polygon(written))
    assert LineString(shape.baseline).length >= 1
    assert outline.buffer(SLACK).covers(LineString(shape.baseline))


@pytest.mark.parametrize(
    ("region", "baseline"),
    [
        (line((10, 20, 100, 20)), ((10, 35), (110, 35))),
        (line((10, 20, 100, 20), 180), ((110, 25), (10, 25))),
        (line((10, 20, 20, 100), 90), ((15, 20), (15, 120))),
        (line((10, 20, 20, 100), 270), ((25, 120), (25, 20))),
        (line((10, 20, 20, 100), 0, "ttb"), ((20, 20), (20, 120))),
        (line((10, 20, 102, 37), 10), ((11, 35), (109, 52))),
    ],
)
def test_a_line_with_only_a_box_gets_a_baseline_under_its_letters(region, baseline):
    assert line_shape(Node(region), PAGE).baseline == baseline


def test_a_traced_shape_is_kept():
    baseline, polygon = (
        ((10, 35), (60, 30), (110, 35)),
        ((10, 20), (110, 20), (110, 40), (60, 33), (10, 40)),
    )
    shape = line_shape(Node(line((10, 20, 100, 20), 0, "ltr", baseline, polygon)), PAGE)
    assert shape.baseline == baseline
    assert shape.outline.equals(Polygon(polygon))
