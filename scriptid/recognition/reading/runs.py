"""Cuts a line into runs of one script, and puts those in logical order."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import TypeVar

from scriptid.recognition.reading.crops import Crop
from scriptid.recognition.reading.strips import Strip
from scriptid.records import Region

T = TypeVar("T")


def runs_of(
    line: Region, strip: Strip, words: Sequence[tuple[Region, str | None]], host: str
) -> list[Crop]:
    """Return a line's runs from left to right, given the script that each word is to be read in.

    A word with none, such as a number, goes with the `host` script if that is beside it.
    """
    placed = sorted(((_span(word, strip), script) for word, script in words), key=lambda p: p[0])
    scripts = _filled([script for _, script in placed], host, line.script)
    if not scripts:
        scripts, placed = [line.script], [((0, 0), None)]
    changes = [n for n in range(1, len(scripts)) if scripts[n] != scripts[n - 1]]
    gaps = [strip.gap_near((placed[n - 1][0][1] + placed[n][0][0]) / 2) for n in changes]
    bounds = pairwise([0, *sorted(gaps), strip.image.shape[1]])
    crops = (
        Crop.of(line, strip, *pair, scripts[n])
        for n, pair in zip([0, *changes], bounds, strict=True)
    )
    return [crop for crop in crops if crop]


def logical_order(runs: Sequence[T], is_rtl: Callable[[T], bool], in_rtl_text: bool) -> list[T]:
    """Order runs that are given from left to right. Those against the text keep their own way."""
    groups = [[*group][:: -1 if way else 1] for way, group in groupby(runs, is_rtl)]
    return [run for group in groups[:: -1 if in_rtl_text else 1] for run in group]


def _span(word: Region, strip: Strip) -> tuple[float, float]:
    """Return the columns at which the line's axis enters and leaves a word's box."""
    x, y = word.x + word.width / 2, word.y + word.height / 2
    dx, dy = (0, word.height / 2) if strip.line.quarter % 2 else (word.width / 2, 0)
    first, last = sorted([strip.column_of(x - dx, y - dy), strip.column_of(x + dx, y + dy)])
    return first, last


def _filled(scripts: list[str | None], host: str, default: str) -> list[str]:
    filled: list[str] = []
    for number, script in enumerate(scripts):
        beside = [*filled[-1:], *[s for s in scripts[number:] if s][:1]] or [default]
        filled.append(script or (host if host in beside else beside[0]))
    return filled
