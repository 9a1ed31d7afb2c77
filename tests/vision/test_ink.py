import numpy as np

from scriptid.vision import ink

WAVE = np.stack([np.arange(200.0), 30 + 30 * np.sin(np.arange(200) / 5)], 1)


def test_the_pens_direction_parts_the_scripts_unless_it_wrote_one_letter():
    rightwards, leftwards = (set(ink.likely_scripts([stroke])) for stroke in (WAVE, WAVE[::-1]))
    assert {"Latn", "Deva"} <= rightwards - leftwards
    assert {"Arab", "Hebr"} <= leftwards - rightwards
    assert ink.likely_scripts([WAVE[:40]]) == []


def test_one_line_of_strokes_is_framed_whole_whatever_was_found():
    [part] = ink.lines_of([WAVE[:50]], [])
    [whole] = ink.lines_of([WAVE], [part])
    assert (round(whole.length), round(whole.height)) == (201, 62)
    assert ink.lines_of([WAVE, WAVE + (0, 100)], [part]) == [part]
    assert ink.lines_of([], [part]) == []
