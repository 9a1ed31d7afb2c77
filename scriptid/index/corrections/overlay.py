"""Applies people's corrections to a model's answer for one page.

A page is a dictionary with the columns of `pages` and a list of `regions`, and the private
functions change it in place. Beside it they keep `weights`, the page's length of text in each
script in pixels, from which its `scripts` and its main script are worked out again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from scriptid.index.corrections.log import LABELS, is_outdated, is_whole_page, revision
from scriptid.index.corrections.rotation import direction_of, rotate
from scriptid.index.schema import BOX, Row
from scriptid.records import SAME_LINE, Box, intersection_over_union, overlap
from scriptid.scripts import NO_SCRIPT, NO_TEXT

Weights = defaultdict[str, float]

COVERED = 0.5  # a correction's box applies to regions that have this much of their area in it
LEAST_SHARE = 0.001  # of the largest weight. A script with no more than this is dropped
UNSEEN_LINES = 10  # full lines that a page counts for, if a person sees text and the model none


def apply_corrections(page: Row, corrections: Sequence[Row]) -> Row:
    """Return a copy of a page as the public tables show it. Of two corrections, the later wins."""
    shown: Row = page | {
        "regions": [region | {"corrected": False} for region in page["regions"] or ()],
        "corrected": True,
        "revision": revision(corrections),
    }
    corrections = without_superseded(corrections)
    shown["source_changed"] = any(is_outdated(row, page) for row in corrections)
    for row in corrections:
        if row["rotation"] is not None:
            rotate(shown, row["rotation"])
    total = sum(_lengths(shown["regions"]).values()) or UNSEEN_LINES * page["width"]
    weights = Weights(float)
    for part in page["scripts"] or ():
        weights[part["script"]] = part["share"] * total
    for position, row in enumerate(corrections):
        if is_whole_page(row):
            _correct_page_keeping_parts(shown, weights, row, earlier=corrections[:position])
        else:
            _correct_part(shown, weights, row)
        shown["regions"] = [region for region in shown["regions"] if region["script"] != NO_TEXT]
    return shown


def without_superseded(corrections: Sequence[Row]) -> list[Row]:
    """Clear each label that a later correction of the same page, line or box gives again.

    A correction that is left with no label is dropped.
    """
    kept = []
    given_later = set()  # pairs of a box and the name of a label
    for row in reversed(corrections):
        box = _box(row)
        new = {name for name in LABELS if row[name] is not None and (box, name) not in given_later}
        given_later |= {(box, name) for name in new}
        if new:
            kept.append(row | {name: None for name in LABELS if name not in new})
    return kept[::-1]


def same_line(regions: Iterable[Row], box: Sequence[int], order: int | None) -> Row | None:
    """Return the line whose box is most like this one, if it is close enough to be the same.

    Another model may box a line a little differently. Of equal boxes, the one with `order` wins.
    """

    def likeness(line: Row) -> float:
        return intersection_over_union(_box(line), box)

    lines = _of_level(regions, "line")
    best = max(lines, key=lambda line: (likeness(line), line["order"] == order), default=None)
    return best if best and likeness(best) >= SAME_LINE else None


def covered(regions: Iterable[Row], box: Sequence[int]) -> list[Row]:
    """Return the lines and words that lie mostly in a box."""
    return [
        region
        for region in regions
        if region["level"] != "block"
        and overlap(_box(region), box) >= COVERED * region["width"] * region["height"]
    ]


def _correct_page_keeping_parts(
    page: Row, weights: Weights, correction: Row, earlier: Sequence[Row]
) -> None:
    """Correct a whole page, and then apply the `earlier` corrections of its lines and boxes again.

    If those overturn one of the page's new labels, that label is applied once more, and wins.
    """
    _correct_page(page, weights, correction)
    for row in earlier:
        # A part that was marked as having no text has already been removed.
        if not is_whole_page(row) and row["script"] != NO_TEXT:
            _correct_part(page, weights, row)
    overturned = {name: correction[name] for name in LABELS if correction[name] != page[name]}
    no_labels = dict.fromkeys(LABELS)
    _correct_page(page, weights, correction | no_labels | overturned)


def _correct_page(page: Row, weights: Weights, correction: Row) -> None:
    """Apply the correction of a whole page.

    Its script replaces the page's main script, and regions in other scripts keep theirs. Only "no
    text" and "no script" replace every script. `handwritten` is set on all regions.
    """
    if script := correction["script"]:
        replaces_all = script in {NO_TEXT, NO_SCRIPT}
        mistaken = {*weights, page["script"]} if replaces_all else {page["script"]}
        weight = sum(weights.pop(code, 0) for code in mistaken)
        weights[script] += weight or UNSEEN_LINES * page["width"]
        regions = page["regions"]
        _relabel((each for each in regions if replaces_all or each["script"] in mistaken), script)
        _rank_scripts(page, weights)
        page["confidence"] = 1.0
    if (handwritten := correction["handwritten"]) is not None:
        page.update(handwritten=handwritten, handwritten_confidence=1.0)
        for region in page["regions"]:
            region.update(handwritten=handwritten, corrected=True)


def _correct_part(page: Row, weights: Weights, correction: Row) -> None:
    """Apply the correction of a line or a box, and update the blocks and the page around it."""
    regions = page["regions"]
    lengths_before = _lengths(regions)
    parts = _find_or_add_parts(page, correction)
    blocks = _blocks_of(regions, parts)
    if script := correction["script"]:
        _relabel(parts, script)
        if script == NO_TEXT:  # a line takes its words with it, even those outside the box
            _relabel(_words_of(regions, _of_level(parts, "line")), NO_TEXT)
        for block, lines in blocks:
            _relabel([block], _main(_shares(_lengths(lines))))
        _update_weights(weights, lengths_before, _lengths(regions), corrected=_lengths(parts))
        _rank_scripts(page, weights)
    if (handwritten := correction["handwritten"]) is not None:
        for region in parts:
            region.update(handwritten=handwritten, corrected=True)
        for block, lines in blocks:
            block.update(handwritten=_is_handwritten(lines), corrected=True)
        if _is_handwritten(regions) != page["handwritten"]:
            page.update(handwritten=_is_handwritten(regions), handwritten_confidence=1.0)


def _update_weights(weights: Weights, before: Weights, after: Weights, corrected: Weights) -> None:
    """Change each script's weight by as much as the length of its lines has changed.

    A script that has lost all its lines gets 0. One that a person has named weighs at least as much
    as the `corrected` lines.
    """
    for code in before.keys() | after.keys():
        if after[code]:
            weights[code] = weights[code] + after[code] - before[code]
        else:
            weights[code] = 0
    for code, length in corrected.items():
        weights[code] = max(weights[code], length)


def _find_or_add_parts(page: Row, correction: Row) -> list[Row]:
    """Return the lines and words that a correction applies to.

    If its box holds none and it names a script, the box is added to the page as a new line.
    """
    box = _scaled_box(correction, page)
    regions = page["regions"]
    order = correction["line"]
    if order is not None and (line := same_line(regions, box, order)):
        return [line, *_words_of(regions, [line])]
    found = covered(regions, box)
    if found or not correction["script"]:
        return found
    line = _new_line(page, box, correction["script"])
    regions.append(line)
    return [line]


def _scaled_box(correction: Row, page: Row) -> Box:
    """Return a correction's box in the page's pixels. A rescanned page may have another size."""
    across = page["width"] / (correction["page_width"] or page["width"])
    down = page["height"] / (correction["page_height"] or page["height"])
    x, y, width, height = _box(correction)
    return round(x * across), round(y * down), round(width * across), round(height * down)


def _new_line(page: Row, box: Box, script: str) -> Row:
    """Return an unlabelled line for a box. It is in no block, and comes last in reading order."""
    _, _, width, height = box
    is_sideways = page["rotation"] in (90, 270)
    is_tall = height > width
    last = max((line["order"] for line in _of_level(page["regions"], "line")), default=-1)
    return dict(zip(BOX, box, strict=True)) | {
        "level": "line",
        "order": last + 1,
        "parent": None,
        "angle": float(page["rotation"] or 0),
        "direction": direction_of(script, is_column=is_tall != is_sideways),
        "handwritten": bool(page["handwritten"]),
    }


def _words_of(regions: list[Row], lines: list[Row]) -> list[Row]:
    orders = {line["order"] for line in lines}
    return [word for word in _of_level(regions, "word") if word["parent"] in orders]


def _blocks_of(regions: list[Row], parts: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Return each block that holds a line among `parts`, paired with all of its lines."""
    parents = {line["parent"] for line in _of_level(parts, "line")}
    return [
        (block, [line for line in _of_level(regions, "line") if line["parent"] == block["order"]])
        for block in _of_level(regions, "block")
        if block["order"] in parents
    ]


def _relabel(regions: Iterable[Row], script: str) -> None:
    """Give regions a script, and its writing direction unless they are columns or digits."""
    for region in regions:
        region.update(script=script, confidence=1.0, corrected=True)
        if region["direction"] != "ttb" and script != NO_SCRIPT:
            region["direction"] = direction_of(script, is_column=False)


def _rank_scripts(page: Row, weights: Weights) -> None:
    """Set a page's `scripts` from the weights, and its main script if that has changed."""
    page["scripts"] = _shares(weights)
    if (main := _main(page["scripts"])) != page["script"]:
        page.update(script=main, confidence=1.0)


def _shares(weights: Weights) -> list[Row]:
    """Turn weights into the column `scripts`: each script with its share, the largest first.

    Text that shows no script, such as digits, is listed only if there is nothing else.
    """
    of_text = {code: weight for code, weight in weights.items() if code != NO_TEXT}
    floor = LEAST_SHARE * max([0, *of_text.values()])
    present = {code: weight for code, weight in of_text.items() if weight > floor}
    counted = {code: weight for code, weight in present.items() if code != NO_SCRIPT} or present
    total = sum(counted.values())
    ranked = sorted(counted, key=lambda code: (-counted[code], code))
    return [{"script": code, "share": round(counted[code] / total, 4)} for code in ranked]


def _main(shares: list[Row]) -> str:
    return shares[0]["script"] if shares else NO_TEXT


def _is_handwritten(regions: list[Row]) -> bool:
    """Say whether more than half of the length of the lines among these regions is handwritten."""
    by_hand = _lengths(region for region in regions if region["handwritten"])
    return 2 * sum(by_hand.values()) > sum(_lengths(regions).values())


def _lengths(regions: Iterable[Row]) -> Weights:
    """Return the total length in pixels of the lines among these regions, by script."""
    lengths = Weights(float)
    for line in _of_level(regions, "line"):
        if line["script"] != NO_TEXT:
            lengths[line["script"]] += max(line["width"], line["height"])
    return lengths


def _of_level(regions: Iterable[Row], level: str) -> list[Row]:
    return [region for region in regions if region["level"] == level]


def _box(row: Row) -> Box:
    return row["x"], row["y"], row["width"], row["height"]
