"""Lays a person's corrections over a model's answer for one page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from scriptid.index.schema import BOX
from scriptid.records import overlap
from scriptid.scripts import NO_SCRIPT, NO_TEXT, is_right_to_left

Row = dict[str, Any]

COVERED = 0.5  # of a region's area must lie in a correction's box
LEAST_SHARE = 0.001


def apply_corrections(page: Row, corrections: Sequence[Row]) -> Row:
    """Return a row of the state as the tables show it. Of two corrections, the later wins."""
    regions = [region | {"corrected": False} for region in page["regions"] or ()]
    shares = {part["script"]: part["share"] for part in page["scripts"] or ()}
    total = sum(_lengths(regions).values()) or 1
    weights = defaultdict(float, {script: share * total for script, share in shares.items()})
    main = None
    for correction in sorted(corrections, key=lambda row: row["x"] is not None):
        script = correction["script"]
        if correction["x"] is None:  # the model's main script was mistaken for this one
            main = script
            weights[script] = weights.pop(page["script"], total) + weights[script]
            _relabel(
                (r for r in regions if script == NO_TEXT or r["script"] == page["script"]), main
            )
        else:
            before = _lengths(regions)
            _relabel_box(regions, _box_on(page, correction), script)
            after = _lengths(regions)
            for code in before.keys() | after.keys():
                weights[code] = weights[code] + after[code] - before[code] if after[code] else 0
    if main == NO_TEXT:
        weights = _lengths(regions)
    scripts = _shares(weights)
    script = main or (scripts[0]["script"] if scripts else NO_TEXT)
    return page | {
        "script": script,
        "confidence": page["confidence"] if not main and script == page["script"] else 1.0,
        "scripts": scripts,
        "regions": [region for region in regions if region["script"] != NO_TEXT],
        "corrected": True,
        "source_changed": any(row["version"] != page["version"] for row in corrections),
    }


def _box_on(page: Row, correction: Row) -> list[int]:
    """A page that was scanned again may have another size."""
    scales = [(page[side] or 1) / (correction[f"page_{side}"] or 1) for side in BOX[2:]] * 2
    return [round(correction[name] * scale) for name, scale in zip(BOX, scales, strict=True)]


def _relabel(regions: Iterable[Row], script: str) -> None:
    for region in regions:
        region.update(script=script, confidence=1.0, corrected=True)
        if region["direction"] != "ttb" and script != NO_SCRIPT:
            region["direction"] = "rtl" if is_right_to_left(script) else "ltr"


def _relabel_box(regions: list[Row], box: list[int], script: str) -> None:
    def is_covered(region: Row) -> bool:
        area = region["width"] * region["height"]
        return overlap([region[name] for name in BOX], box) >= COVERED * area

    covered = [region for region in regions if region["level"] != "block" and is_covered(region)]
    if not covered:  # the person saw what the model has no region for
        order = 1 + max((r["order"] for r in regions if r["level"] == "line"), default=-1)
        line = {"level": "line", "order": order, "angle": 0.0, "direction": "ltr", "parent": None}
        regions += (covered := [line | dict(zip(BOX, box, strict=True))])
    _relabel(covered, script)
    lines = [region for region in regions if region["level"] == "line"]
    erased = {line["order"] for line in lines if line["script"] == NO_TEXT}
    _relabel((r for r in regions if r["level"] == "word" and r["parent"] in erased), NO_TEXT)
    for block in (region for region in regions if region["level"] == "block"):
        own = [line for line in lines if line["parent"] == block["order"]]
        if any(line["corrected"] for line in own):
            ranked = _shares(_lengths(own))
            _relabel([block], ranked[0]["script"] if ranked else NO_TEXT)


def _lengths(regions: Iterable[Row]) -> defaultdict[str, float]:
    lengths = defaultdict[str, float](float)
    for region in regions:
        if region["level"] == "line" and region["script"] != NO_TEXT:
            lengths[region["script"]] += max(region["width"], region["height"])
    return lengths


def _shares(weights: dict[str, float]) -> list[Row]:
    """Digits count only where there is nothing else."""
    floor = LEAST_SHARE * max([0, *weights.values()])
    present = {code: n for code, n in weights.items() if n > floor and code != NO_TEXT}
    counted = {code: n for code, n in present.items() if code != NO_SCRIPT} or present
    ranked = sorted(counted, key=lambda code: (-counted[code], code))
    return [{"script": c, "share": round(counted[c] / sum(counted.values()), 4)} for c in ranked]
