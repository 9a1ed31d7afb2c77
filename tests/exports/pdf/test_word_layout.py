import pytest

from scriptid.exports.pdf.word_layout import Span, aligned


def words_on(slope):
    """Five words, 20 high, whose middles lie on a slope through the origin."""
    return [[Span("word", x - 40, x + 40, slope * x, 20)] for x in range(100, 501, 100)]


def test_a_line_that_slopes_by_less_than_its_height_is_set_level():
    assert [span.middle_y for span in aligned(words_on(0.02), 0.02)] == pytest.approx([6] * 5)


def test_a_steeper_line_keeps_its_slope():
    heights = [span.middle_y for span in aligned(words_on(0.1), 0.1)]
    assert heights == pytest.approx([10, 20, 30, 40, 50])
