"""Turn labelled lines into the page's block, line and word records, in reading order."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scriptid.records import Direction, Level, Region
from scriptid.scripts import NO_SCRIPT, is_right_to_left
from scriptid.vision.classification.decoder import Label
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.layout.blocks import group
from scriptid.vision.lines import Line
from scriptid.vision.spans import Spans

PADDING = 0.07  # heights around a line's ink, so that no accent is clipped
HANDWRITING_BIAS = 1.0  # log-odds: a book hand is more even than rendered handwriting
PAGE_WEIGHT = 4.0  # log-odds by which a line must differ from its page to be told from it

Word = tuple[Line, Label]
Edges = Sequence[int]


def build_regions(
    predictions: Sequence[LinePrediction],
    labels: Sequence[Label],
    words: Sequence[Sequence[Word]],
    main: str,
    size: np.ndarray,
) -> tuple[Region, ...]:
    lengths = [prediction.line.length for prediction in predictions]
    page_odds = np.average([prediction.handwritten for prediction in predictions], weights=lengths)
    prior = HANDWRITING_BIAS + PAGE_WEIGHT * float(np.clip(page_odds + HANDWRITING_BIAS, -1, 1))
    found: dict[Level, list[Region]] = {"block": [], "line": [], "word": []}

    def add(level: Level, edges: Edges, label: Label, like: int, parent: int | None) -> int:
        prediction, (x, y, right, bottom) = predictions[like], edges
        # A column runs downwards when it is upright.
        angle = round((prediction.line.angle - 90 * prediction.column + 45) % 360 - 45, 1)
        script = main if label.script == NO_SCRIPT else label.script
        direction: Direction = (
            "ttb" if prediction.column else "rtl" if is_right_to_left(script) else "ltr"
        )
        box = (x, y, max(right - x, 1), max(bottom - y, 1))
        by_hand, order = prediction.handwritten + prior > 0, len(found[level])
        confidence = round(label.confidence, 4)
        found[level].append(
            Region(level, *box, angle, label.script, confidence, by_hand, direction, order, parent)
        )
        return order

    shapes = [each.line for each in predictions] + [word for own in words for word, _ in own]
    edges = dict(zip(shapes, _edges(shapes, size), strict=True))
    for block in _blocks(predictions, labels, main):
        lettered = [n for n in block if labels[n].script != NO_SCRIPT] or block
        totals = defaultdict[str, float](float)
        for n in lettered:
            totals[labels[n].script] += lengths[n]
        script = max(totals, key=totals.__getitem__)
        own = [n for n in lettered if labels[n].script == script]
        mean = sum(labels[n].confidence * lengths[n] for n in own) / totals[script]
        lefts, tops, rights, bottoms = zip(*(edges[shapes[n]] for n in block), strict=True)
        hull = min(lefts), min(tops), max(rights), max(bottoms)
        parent = add("block", hull, Label(script, mean), max(own, key=lengths.__getitem__), None)
        for n in block:
            line = add("line", edges[shapes[n]], labels[n], n, parent)
            for word, label in _in_reading_order(words[n], found["line"][-1].direction):
                add("word", edges[word], label, n, line)
    return (*found["block"], *found["line"], *found["word"])


def _edges(lines: Sequence[Line], size: np.ndarray) -> list[Edges]:
    """Return each line's left, top, right and bottom on the page, with padding."""
    centerlines = Spans([len(line.centerline) for line in lines])
    points, lasts = (
        np.concatenate([line.centerline for line in lines]),
        np.cumsum(centerlines.counts) - 1,
    )
    slimness = np.array([line.height / line.length for line in lines])
    ways = (points[lasts] - points[centerlines.firsts]) * slimness[:, None]  # one height long
    points[centerlines.firsts] -= PADDING * ways
    points[lasts] += PADDING * ways
    across = abs(ways[:, ::-1]) * (0.5 + PADDING)
    low = np.clip(centerlines.min(points) - across, 0, size - 1)
    high = np.minimum(np.ceil(centerlines.max(points) + across), size)
    return np.hstack([low, high]).astype(int).tolist()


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


def _blocks(
    predictions: Sequence[LinePrediction], labels: Sequence[Label], main: str
) -> list[list[int]]:
    """Group the lines that run each way in a frame of their own, the commonest way first."""
    ways: dict[int, list[int]] = {}
    for number, prediction in enumerate(predictions):
        ways.setdefault(prediction.line.quarter, []).append(number)
    blocks = []
    for way in sorted(ways.values(), key=lambda ns: -sum(predictions[n].line.length for n in ns)):
        ends = np.array([predictions[n].line.centerline[[0, -1]] for n in way])
        along = (ends[:, 1] - ends[:, 0]).sum(axis=0)
        along /= np.hypot(*along)
        # Mongolian columns follow each other rightwards, against all other scripts' lines.
        down = along[::-1] * ((1, -1) if main == "Mong" else (-1, 1))
        x, y = ends @ (-along if is_right_to_left(main) else along), (ends @ down).mean(axis=1)
        half = np.array([predictions[n].line.height for n in way]) / 2
        boxes = np.stack([x.min(axis=1), y - half, x.max(axis=1), y + half], axis=1)
        kinds = [None if labels[n].script == NO_SCRIPT else labels[n].script for n in way]
        blocks += [[way[n] for n in block] for block in group(boxes, kinds)]
    return blocks
