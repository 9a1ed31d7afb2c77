"""Cuts a line into runs of one script, and puts those in logical order."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import TypeVar

from scriptid.recognition.crops.crop import Crop
from scriptid.recognition.crops.strips import Strip
from scriptid.records import Region

T = TypeVar("T")


def runs_of(
    line: Region, strip: Strip, words: Sequence[tuple[Region, str | None]], main_script: str
) -> list[Crop]:
    """Return a line's runs from left to right, given the script that each word is to be read in.

    A word with none, such as a number, goes with the page's `main_script` if that is beside it.
    """
    placed = [(_span(word, strip), script) for word, script in words]
    placed.sort(key=lambda pair: pair[0])
    spans = [span for span, _ in placed]
    word_scripts = _filled([script for _, script in placed], main_script, line.script)

    run_scripts = word_scripts[:1] or [line.script]
    cuts = []
    for ((_, end), (start, _)), script in zip(pairwise(spans), word_scripts[1:], strict=True):
        if script != run_scripts[-1]:
            run_scripts.append(script)
            cuts.append(strip.gap_near((end + start) / 2))
    bounds = pairwise([0, *sorted(cuts), strip.width])
    crops = (
        Crop.of(line, strip, start, end, script)
        for (start, end), script in zip(bounds, run_scripts, strict=True)
    )
    return [crop for crop in crops if crop]


def logical_order(runs: Sequence[T], is_rtl: Callable[[T], bool], in_rtl_text: bool) -> list[T]:
    """Order runs that are given from left to right. Those against the text keep their own way."""
    groups = []
    for is_right_to_left, same_way in groupby(runs, is_rtl):
        group = [*same_way]
        groups.append(group[::-1] if is_right_to_left else group)
    if in_rtl_text:
        groups.reverse()
    return [run for group in groups for run in group]


def _span(word: Region, strip: Strip) -> tuple[float, float]:
    """Return the strip's columns of pixels in which the two ends of a word's box lie."""
    ends: list[tuple[float, float]]
    if strip.line.quarter % 2:  # it runs up or down
        middle = word.x + word.width / 2
        ends = [(middle, word.y), (middle, word.y + word.height)]
    else:
        middle = word.y + word.height / 2
        ends = [(word.x, middle), (word.x + word.width, middle)]
    first, last = sorted(strip.column_of(x, y) for x, y in ends)
    return first, last


def _filled(scripts: Sequence[str | None], main_script: str, line_script: str) -> list[str]:
    """Give each word without a script that of a neighbour: the main one, or else the left one's."""
    filled: list[str] = []
    for number, script in enumerate(scripts):
        if script:
            filled.append(script)
            continue
        following = [later for later in scripts[number:] if later]
        neighbours = filled[-1:] + following[:1] or [line_script]
        filled.append(main_script if main_script in neighbours else neighbours[0])
    return filled
