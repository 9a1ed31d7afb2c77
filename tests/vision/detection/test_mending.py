import numpy as np
import pytest

from scriptid.vision.detection.mending import mend
from scriptid.vision.lines import Line
from tests.vision.sheets import columns, justified, level, pyramid


def spans(page, lines):
    found = mend(pyramid(page), lines)
    return sorted((line.points[0][1], line.points[0][0], line.points[-1][0]) for line in found)


def traced(places):
    return [level(x, x + 400, y - 5) for x, y in places]


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("bridged", [[0], [5], [11], [3, 4, 8], [0, 1], [4, 5, 6]])
def test_a_line_across_a_narrow_gutter_is_cut(bridged, ruled):
    page, places = columns(2, 12, gutter=11)
    page[:, 465] = 0 if ruled else 255
    true = traced(places)
    lines = [line for n, line in enumerate(true) if n % 12 not in bridged]
    lines += [level(60, 871, places[n][1] - 5) for n in bridged]
    for found, expected in zip(spans(page, lines), spans(page, true), strict=True):
        assert found == pytest.approx(expected, abs=6)


@pytest.mark.parametrize("row", [0, 11])
def test_a_line_is_cut_where_the_rule_in_its_gutter_ends(row):
    page, places = columns(2, 12, gutter=9)
    page[places[0][1] - 10 : places[11][1], 463:466] = 0
    true = traced(places)
    lines = [line for n, line in enumerate(true) if n % 12 != row]
    lines.append(level(60, 869, places[row][1] - 5))
    for found, expected in zip(spans(page, lines), spans(page, true), strict=True):
        assert found == pytest.approx(expected, abs=6)


def test_the_gaps_of_a_running_head_do_not_misplace_the_gutter():
    page, places = columns(2, 6, gutter=11)
    short = [level(60, 300, y - 5) for _, y in places[1:5]]
    head = [level(100, 200, 35), level(400, 403, 35), level(404, 520, 35)]
    lines = [*head, level(60, 871, 75), *short, *traced([places[5], *places[7:]])]
    first_row = [span for span in spans(page, lines) if span[0] == 75]
    assert np.array(first_row) == pytest.approx(np.array([(75, 60, 460), (75, 471, 871)]), abs=6)


def test_a_paragraph_above_columns_is_not_cut_at_a_space_over_their_gutter():
    page, places = columns(2, 12, gutter=11, margin=120)
    for top in (36, 64):
        page[top : top + 26, 120:931] = justified(811, 20, top)
    page[64:90, 520:531] = 255
    lines = [*traced(places), level(120, 931, 51), level(120, 931, 79)]
    assert (79, 120, 931) in spans(page, lines)


@pytest.mark.parametrize("seed", range(8))
def test_a_line_that_is_set_across_columns_stays_whole(seed):
    page, places = columns(2, 12, gutter=24)
    page[32:58, 60:884] = justified(824, 20, seed)
    assert (47, 60, 884) in spans(page, [*traced(places), level(60, 884, 47)])


def test_pieces_of_a_line_are_joined_and_columns_are_not():
    page, places = columns(2, 8, gutter=14)
    lines = traced(places)
    broken = [*lines[:3], level(60, 200, 159), level(245, 460, 159), *lines[4:]]
    assert spans(page, broken) == spans(page, lines)
    assert len(spans(page, lines)) == 16


def test_a_row_of_marks_is_no_line():
    page, places = columns(1, 3)
    marks = [level(100, 130, 62, 12), level(150, 330, 123, 12)]
    assert spans(page, traced(places) + marks) == spans(page, traced(places))


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize(("has_space", "notes"), [(True, 2), (False, 0)])
def test_a_note_close_beside_justified_text_is_cut_off(is_mirrored, has_space, notes):
    page = np.full((400, 800), 255, np.uint8)
    lines = []
    for number, y in enumerate(range(40, 340, 30)):
        end = 720 if number in (2, 3) else 600
        page[y - 7 : y + 7, 40:end] = np.where(np.arange(40, end) % 4 < 3, 0, 255)
        if has_space:
            page[y - 7 : y + 7, 600:612] = 255
        xs = (800 - end, 760) if is_mirrored else (40, end)
        lines.append(Line(np.array([[xs[0], y], [xs[1], y]], float), 20))
    mended = mend(pyramid(page[:, ::-1].copy() if is_mirrored else page), lines)
    lengths = sorted(line.length for line in mended)
    assert lengths[:notes] == pytest.approx([108] * notes, abs=4)
    assert len(mended) == len(lines) + notes


def test_a_first_letter_that_was_traced_apart_joins_its_line():
    lines = [Line(np.array([[60.0, y], [640, y]]), 25) for y in (80, 145, 275)]
    lines += [Line(np.array([[68.0, 210], [640, 210]]), 25)]
    lines += [Line(np.array([[60.0, 207], [72, 207]]), 23)]
    mended = mend(pyramid(np.full((400, 700), 255, np.uint8)), lines)
    assert [round(line.length) for line in mended] == [580] * 4
