"""Turn labelled lines into the page's block, line and word records, in reading order."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scriptid.records import Direction, Level, Region
from scriptid.scripts import NO_SCRIPT, is_right_to_left
from scriptid.vision.blocks import group
from scriptid.vision.lines import Line
from scriptid.vision.readings import Reading
from scriptid.vision.verdict import Label

PADDING = 0.07  # heights around a line's ink, so that no accent is clipped
HAND_BIAS = 1.0  # log-odds: a scribe's book hand is more even than the rendered hands of training
HAND_SWAY = 4.0  # log-odds by which a line must differ from its page to be told from it

Word = tuple[Line, Label]


def build_regions(
    readings: Sequence[Reading],
    labels: Sequence[Label],
    words: Sequence[Sequence[Word]],
    main: str,
    size: np.ndarray,
) -> tuple[Region, ...]:
    lengths = [reading.line.length for reading in readings]
    page_hand = np.average([reading.handwritten for reading in readings], weights=lengths)
    sway = HAND_BIAS + HAND_SWAY * float(np.clip(page_hand + HAND_BIAS, -1, 1))
    found: dict[Level, list[Region]] = {"block": [], "line": [], "word": []}

    def add(level: Level, points: np.ndarray, label: Label, like: int, parent: int | None) -> int:
        reading = readings[like]
        x, y = np.minimum(np.maximum(points.min(axis=0), 0), size - 1).astype(int).tolist()
        right, bottom = np.minimum(np.ceil(points.max(axis=0)), size).astype(int).tolist()
        # A column runs downwards when it is upright.
        angle = round((reading.line.angle - 90 * reading.column + 45) % 360 - 45, 1)
        script = main if label.script == NO_SCRIPT else label.script
        direction: Direction = (
            "ttb" if reading.column else "rtl" if is_right_to_left(script) else "ltr"
        )
        box = (x, y, max(right - x, 1), max(bottom - y, 1))
        by_hand, order = bool(reading.handwritten + sway > 0), len(found[level])
        confidence = round(label.confidence, 4)
        found[level].append(
            Region(level, *box, angle, label.script, confidence, by_hand, direction, order, parent)
        )
        return order

    outlines = [_padded(reading.line) for reading in readings]
    for block in _blocks(readings, labels, main):
        lettered = [n for n in block if labels[n].script != NO_SCRIPT] or block
        totals = defaultdict[str, float](float)
        for n in lettered:
            totals[labels[n].script] += lengths[n]
        script = max(totals, key=totals.__getitem__)
        own = [n for n in lettered if labels[n].script == script]
        chance = sum(labels[n].confidence * lengths[n] for n in own) / totals[script]
        hull, longest = (
            np.concatenate([outlines[n] for n in block]),
            max(own, key=lengths.__getitem__),
        )
        parent = add("block", hull, Label(script, chance), longest, None)
        for n in block:
            line = add("line", outlines[n], labels[n], n, parent)
            for word, label in _in_reading_order(words[n], found["line"][-1].direction):
                add("word", _padded(word), label, n, line)
    return (*found["block"], *found["line"], *found["word"])


def _padded(line: Line) -> np.ndarray:
    ends = line.spine.copy()
    reach = (ends[-1] - ends[0]) * (PADDING * line.height / line.length)
    ends[0] -= reach
    ends[-1] += reach
    return Line(ends, line.height).outline(1 + 2 * PADDING)


def _in_reading_order(words: Sequence[Word], direction: Direction) -> list[Word]:
    """Order words given from left to right. A run in the other direction keeps its own."""
    backwards = direction == "rtl"
    runs: list[list[Word]] = []
    within = False
    for word in reversed(words) if backwards else words:
        script = word[1].script
        against = script != NO_SCRIPT and is_right_to_left(script) != backwards
        if against and within:
            runs[-1].insert(0, word)
        else:
            runs.append([word])
        within = against
    return [word for run in runs for word in run]


def _blocks(readings: Sequence[Reading], labels: Sequence[Label], main: str) -> list[list[int]]:
    """Group the lines that run each way in a frame of their own, the commonest way first."""
    ways: dict[int, list[int]] = {}
    for number, reading in enumerate(readings):
        ways.setdefault(reading.line.quarter, []).append(number)
    blocks = []
    for way in sorted(ways.values(), key=lambda ns: -sum(readings[n].line.length for n in ns)):
        ends = np.array([readings[n].line.spine[[0, -1]] for n in way])
        along = (ends[:, 1] - ends[:, 0]).sum(axis=0)
        along /= np.hypot(*along)
        # Mongolian columns follow each other rightwards, against all other scripts' lines.
        down = along[::-1] * ((1, -1) if main == "Mong" else (-1, 1))
        x, y = ends @ (-along if is_right_to_left(main) else along), (ends @ down).mean(axis=1)
        half = np.array([readings[n].line.height for n in way]) / 2
        boxes = np.stack([x.min(axis=1), y - half, x.max(axis=1), y + half], axis=1)
        kinds = [None if labels[n].script == NO_SCRIPT else labels[n].script for n in way]
        blocks += [[way[n] for n in block] for block in group(boxes, kinds)]
    return blocks
