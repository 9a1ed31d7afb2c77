"""Measure a model on the test bed: python -m benchmarks.testbed.score FOLDER [--half report]

Look at the misses of the `tune` half only, and publish the figures of the `report` half.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import scriptid
from benchmarks.testbed.labels import BROADER, HALVES, UNKNOWN_SCRIPTS, broad, is_right, read_pages
from scriptid.records import SAME_LINE, intersection_over_union

SURE = 0.9
LONGEST_WITHOUT_SCRIPT = 6  # heights. A shorter line may rightly be digits
# One line of a page in these scripts may well show only the relative.
RELATIVES = {"Jpan": "Hani", "Kore": "Hani", "Latf": "Latn"}


def measures(row, page):
    """Yield the name of each measure that a page counts for, and its score from 0 to 1."""
    right = is_right(row, page.script)
    is_sure = (page.confidence or 0) >= SURE
    if row["level"] != "page":
        yield "Single lines and words: script", right
        return
    if is_sure:
        yield "Pages at confidence 0.9 or more: right", right
    if row["kind"] == "no-text":
        yield "Pages without text: no text", right
        if row["is_blank"]:
            yield "Blank leaves: no text, at 0.9 or more", right and is_sure
        return
    yield "Pages with writing: some is found", page.script != "Zxxx"
    if row["scripts"][0] in BROADER:
        yield "Simplified, traditional and Nastaliq: that variant", page.script == row["scripts"][0]
    kind = row["kind"].capitalize()
    lines = [region for region in page.regions if region.level == "line"]
    if UNKNOWN_SCRIPTS.isdisjoint(row["scripts"]):
        yield f"{kind} pages: main script", right
    if not row.get("copies_a_hand"):  # a woodblock or a lithograph may be called either
        yield f"{kind} pages: marked as such", page.handwritten == (kind == "Handwritten")
    if "lines" in row:
        yield f"{kind} pages: F1 of the line boxes", f1(row["lines"], lines)
    if kind == "Printed":
        yield "Printed pages: rotation", page.rotation == row["rotation"]
        yield "Printed pages: confidence 0.9 or more", is_sure
        yield from _script_measures(row, page, lines)


def _script_measures(row, page, lines):
    """Yield the measures of a printed page's second scripts, or of its having none."""
    main, *others = map(broad, row["scripts"])
    listed = {broad(share.script) for share in page.scripts}
    for other in others:
        yield "Mixed printed pages: each other script is listed", other in listed
    if not others:
        accepted = {main, RELATIVES.get(main)}
        yield "One-script printed pages: line length labelled right", share_in(accepted, lines)
        # The labels leave out many real Latin stamps and sigla.
        yield "One-script printed pages: no other but Latin", listed <= accepted | {"Latn", "Zyyy"}


def share_in(scripts, lines):
    """Return the share of the lines' length that is labelled with one of the scripts."""
    right = total = 0
    for line in lines:
        height, length = sorted((line.width, line.height))
        if line.script == "Zyyy" and length <= LONGEST_WITHOUT_SCRIPT * height:
            continue
        total += length
        right += length * (broad(line.script) in scripts)
    return right / total if total else 0


def f1(true_boxes, lines):
    """Return the F1 score of the lines, where each can match one of the true boxes."""
    unmatched = [line.box for line in lines]
    for box in true_boxes:
        shares = [intersection_over_union(box, other) for other in unmatched]
        if shares and max(shares) >= SAME_LINE:
            del unmatched[shares.index(max(shares))]
    return 2 * (len(lines) - len(unmatched)) / (len(true_boxes) + len(lines))


def score(rows, folder, model="default"):
    """Return each measure's scores, by file."""
    pages = scriptid.identify([folder / row["file"] for row in rows], model=model)
    scores = defaultdict(list)
    for row, page in zip(rows, pages, strict=True):
        for name, value in measures(row, page):
            scores[name].append((row["file"], float(value)))
    return dict(sorted(scores.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the pages were fetched to")
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--model", default="default")
    parser.add_argument("--misses", action="store_true", help="name the pages that score under 0.9")
    options = parser.parse_args()
    if options.misses and options.half == "report":
        parser.error("the misses of the report half stay unseen, so that they guide no decision")
    listed = [row for row in read_pages() if row["half"] == options.half]
    rows = [row for row in listed if (options.folder / row["file"]).exists()]
    if not rows:
        parser.error(f"{options.folder} has none of the pages: run benchmarks.testbed.fetch first")
    print(f"{len(rows)} of the {len(listed)} files of the {options.half} half\n")
    for name, scores in score(rows, options.folder, options.model).items():
        print(f"{fmean(value for _, value in scores):6.1%} of {len(scores):3}  {name}")
        for file, value in scores if options.misses else ():
            if value < SURE:
                print(f"{'':16}{file}")


if __name__ == "__main__":
    main()
