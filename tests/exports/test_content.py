import pytest

from scriptid.exports.content import Node, with_text
from scriptid.records import SAME_LINE, Region, intersection_over_union
from scriptid.transcripts import TextLine, Transcript

TEXT = TextLine(
    order=0,
    x=0,
    y=0,
    width=1000,
    height=40,
    angle=0,
    direction="ltr",
    script="Latn",
    language="eng",
    text="a line that was read",
    confidence=0.9,
    engine="tesseract",
    words=(),
)


def texts_on(*boxes):
    """The text of each line of each block, once a new model has found these lines."""
    lines = [
        Node(Region("line", *box, 0, "Latn", 1, False, "ltr", order, 0))
        for order, box in enumerate(boxes)
    ]
    block = Node(Region("block", 0, 0, 1000, 200, 0, "Latn", 1, False, "ltr", 0, None), lines)
    blocks = with_text([block], Transcript("key", (TEXT,)))
    return [[line.text for line in block.children] for block in blocks]


@pytest.mark.parametrize(
    "boxes",
    [[(0, 0, 480, 40), (540, 0, 460, 40)], [(0, 0, 1000, 95), (0, 110, 1000, 40)]],
    ids=["cut in two", "joined to the next"],
)
def test_text_keeps_its_place_on_a_line_that_is_no_longer_the_same(boxes):
    assert all(intersection_over_union(box, TEXT.box) < SAME_LINE for box in boxes)
    assert texts_on(*boxes) == [[TEXT.text, ""]]


def test_text_that_only_touches_a_line_goes_to_the_end():
    assert texts_on((0, 30, 1000, 40)) == [[""], [TEXT.text]]
