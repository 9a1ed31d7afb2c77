"""Lays a person's corrections over a model's answer for one page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from scriptid.index.corrections.log import LABELS, Row, is_outdated, revision
from scriptid.index.corrections.rotation import direction_of, rotate
from scriptid.index.schema import BOX
from scriptid.records import overlap
from scriptid.scripts import NO_SCRIPT, NO_TEXT

Weights = defaultdict[str, float]

COVERED = 0.5  # of a region's area must lie in a correction's box
SAME_LINE = 0.5  # intersection over union
LEAST_SHARE = 0.001
UNSEEN_LINES = 10  # how much text a page counts for, if a person sees some and the model none


def apply_corrections(page: Row, corrections: Sequence[Row]) -> Row:
    """Return a row of the state as the tables show it. Of two corrections, the later wins."""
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
    weights = Weights(float, {s["script"]: s["share"] * total for s in page["scripts"] or ()})
    for number, row in enumerate(corrections):
        if row["x"] is None:
            _correct_page_around_parts(shown, weights, row, earlier=corrections[:number])
        else:
            _correct_part(shown, weights, row)
        shown["regions"] = [r for r in shown["regions"] if r["script"] != NO_TEXT]
    return shown


def without_superseded(corrections: Sequence[Row]) -> list[Row]:
    """Drop each label that a later correction of the same page, line or box gives again."""
    kept, said = [], set()
    for row in reversed(corrections):
        box = tuple(row[name] for name in BOX)
        new = {name for name in LABELS if row[name] is not None and (box, name) not in said}
        said |= {(box, name) for name in new}
        if new:
            kept.append(row | {name: None for name in LABELS if name not in new})
    return kept[::-1]


def same_line(regions: Iterable[Row], box: Sequence[int], order: int | None) -> Row | None:
    """Return the line that has this box, or nearly so if another model has found it."""

    def likeness(line: Row) -> tuple[float, bool]:
        common = overlap(_box(line), box)
        union = line["width"] * line["height"] + box[2] * box[3] - common
        return common / max(union, 1), line["order"] == order

    line = max(_of_level(regions, "line"), key=likeness, default=None)
    return line if line and likeness(line)[0] >= SAME_LINE else None


def covered(regions: Iterable[Row], box: Sequence[int]) -> list[Row]:
    """Return the lines and words that lie mostly in a box."""
    parts = (region for region in regions if region["level"] != "block")
    return [r for r in parts if overlap(_box(r), box) >= COVERED * r["width"] * r["height"]]


def _correct_page_around_parts(
    page: Row, weights: Weights, correction: Row, earlier: Sequence[Row]
) -> None:
    """Correct a page, but keep what was said of its lines, unless that contradicts the page."""
    _correct_page(page, weights, correction)
    for part in earlier:
        is_erased = part["script"] == NO_TEXT
        if part["x"] is not None and not is_erased:
            _correct_part(page, weights, part)
    still_true = {name: None for name in LABELS if correction[name] == page[name]}
    _correct_page(page, weights, correction | still_true)


def _correct_page(page: Row, weights: Weights, correction: Row) -> None:
    """A page's script says that the main script was mistaken for this one."""
    if script := correction["script"]:
        is_whole = script in {NO_TEXT, NO_SCRIPT}
        mistaken = {*weights, page["script"]} if is_whole else {page["script"]}
        weight = sum(weights.pop(code, 0) for code in mistaken)
        weights[script] += weight or UNSEEN_LINES * page["width"]
        _relabel((r for r in page["regions"] if is_whole or r["script"] in mistaken), script)
        _rank_scripts(page, weights)
        page["confidence"] = 1.0
    if (handwritten := correction["handwritten"]) is not None:
        page.update(handwritten=handwritten, handwritten_confidence=1.0)
        for region in page["regions"]:
            region.update(handwritten=handwritten, corrected=True)


def _correct_part(page: Row, weights: Weights, correction: Row) -> None:
    regions, before = page["regions"], _lengths(page["regions"])
    parts = _parts(page, correction)
    blocks = _blocks_of(regions, parts)
    if script := correction["script"]:
        _relabel(parts, script)
        erased = {line["order"] for line in _of_level(parts, "line") if script == NO_TEXT}
        _relabel((r for r in _of_level(regions, "word") if r["parent"] in erased), NO_TEXT)
        for block, lines in blocks:
            _relabel([block], _main(_shares(_lengths(lines))))
        after = _lengths(regions)
        for code in before.keys() | after.keys():
            weights[code] = weights[code] + after[code] - before[code] if after[code] else 0
        for code, length in _lengths(parts).items():
            weights[code] = max(weights[code], length)
        _rank_scripts(page, weights)
    if (handwritten := correction["handwritten"]) is not None:
        for region in parts:
            region.update(handwritten=handwritten, corrected=True)
        for block, lines in blocks:
            block.update(handwritten=_is_handwritten(lines), corrected=True)
        if _is_handwritten(regions) != page["handwritten"]:
            page.update(handwritten=_is_handwritten(regions), handwritten_confidence=1.0)


def _parts(page: Row, correction: Row) -> list[Row]:
    """Return the lines and words that a correction means. It may add a line to the page."""
    # A page that was scanned again may have another size.
    scales = [page[side] / (correction[f"page_{side}"] or page[side]) for side in BOX[2:]] * 2
    box = [round(n * scale) for n, scale in zip(_box(correction), scales, strict=True)]
    regions, order = page["regions"], correction["line"]
    if order is not None and (line := same_line(regions, box, order)):
        return [line, *(r for r in _of_level(regions, "word") if r["parent"] == line["order"])]
    if (found := covered(regions, box)) or not correction["script"]:
        return found
    is_sideways = page["rotation"] in (90, 270)
    line = dict(zip(BOX, box, strict=True)) | {
        "level": "line",
        "order": 1 + max((line["order"] for line in _of_level(regions, "line")), default=-1),
        "parent": None,
        "angle": float(page["rotation"] or 0),
        "direction": direction_of(correction["script"], (box[3] > box[2]) != is_sideways),
        "handwritten": bool(page["handwritten"]),
    }
    regions.append(line)
    return [line]


def _blocks_of(regions: list[Row], parts: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Return each block that holds one of these lines, with all of its own."""
    parents = {line["parent"] for line in _of_level(parts, "line")}
    return [
        (block, [line for line in _of_level(regions, "line") if line["parent"] == block["order"]])
        for block in _of_level(regions, "block")
        if block["order"] in parents
    ]


def _relabel(regions: Iterable[Row], script: str) -> None:
    for region in regions:
        region.update(script=script, confidence=1.0, corrected=True)
        if region["direction"] != "ttb" and script != NO_SCRIPT:
            region["direction"] = direction_of(script, is_column=False)


def _rank_scripts(page: Row, weights: Weights) -> None:
    page["scripts"] = _shares(weights)
    if (main := _main(page["scripts"])) != page["script"]:
        page.update(script=main, confidence=1.0)


def _shares(weights: Weights) -> list[Row]:
    """Digits count only where there is nothing else."""
    floor = LEAST_SHARE * max([0, *(n for code, n in weights.items() if code != NO_TEXT)])
    present = {code: n for code, n in weights.items() if n > floor and code != NO_TEXT}
    counted = {code: n for code, n in present.items() if code != NO_SCRIPT} or present
    ranked = sorted(counted, key=lambda code: (-counted[code], code))
    return [{"script": c, "share": round(counted[c] / sum(counted.values()), 4)} for c in ranked]


def _main(shares: list[Row]) -> str:
    return shares[0]["script"] if shares else NO_TEXT


def _is_handwritten(regions: list[Row]) -> bool:
    by_hand = _lengths(region for region in regions if region["handwritten"])
    return 2 * sum(by_hand.values()) > sum(_lengths(regions).values())


def _lengths(regions: Iterable[Row]) -> Weights:
    lengths = Weights(float)
    for line in _of_level(regions, "line"):
        if line["script"] != NO_TEXT:
            lengths[line["script"]] += max(line["width"], line["height"])
    return lengths


def _of_level(regions: Iterable[Row], level: str) -> list[Row]:
    return [region for region in regions if region["level"] == level]


def _box(row: Row) -> list[int]:
    return [row[name] for name in BOX]
