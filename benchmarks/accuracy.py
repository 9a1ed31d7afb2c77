"""Accuracy on rendered text in font families that training never saw.

python -m benchmarks.accuracy MATERIALS [--model M] [--unknown Gujr,Armn,Khmr]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean

import cv2
import numpy as np

from scriptid.models import load_model
from scriptid.records import overlap
from scriptid.scripts import NO_SCRIPT, SCRIPTS, UNKNOWN, parse_scripts
from scriptid.training.evaluation.metrics import Answer, summarise
from scriptid.training.synthesis.assets import open_materials, unseen
from scriptid.training.synthesis.fonts import FontSet, find_faces
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, render
from scriptid.training.synthesis.texts import Texts
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.lines import Line

SHAPE = (700, 800)


def analysed(model, fonts, scripts, rng, words=False, **spec):
    page = render(fonts, PageSpec(scripts, SHAPE, between(rng, 22, 40), **spec), rng)
    return page, model.analyse(ArrayScan(page.pixels), words=words)


def under(point, regions, level):
    """Return the region whose middle is nearest to `point`, of those that hold it."""
    x, y = point
    holding = [
        r
        for r in regions
        if r.level == level and r.x <= x <= r.x + r.width and r.y <= y <= r.y + r.height
    ]
    return min(
        holding,
        key=lambda r: abs(r.y + r.height / 2 - y) + abs(r.x + r.width / 2 - x),
        default=None,
    )


def covering(part, regions):
    """Return the script of the word that covers most of a part of a line."""
    box = cv2.boundingRect(part.outline(0.5).astype(np.int32))
    areas = [(overlap(r.box, box), r.script) for r in regions if r.level == "word"]
    area, script = max(areas, default=(0, None))
    return script if area else None


def lines(model, fonts, spared, count, worn):
    """A line that is not found counts as wrong, and so does Hani for Hans or Hant."""
    answers, kinds_right = defaultdict(list), []
    for script in SCRIPTS:
        for number in range(count + count // 4):
            by_hand = number >= count
            page, found = analysed(
                model,
                fonts,
                (script,),
                Random(f"{script} {number}"),
                handwritten=by_hand,
                worn=worn,
            )
            for placed in page.lines:
                if placed.line.script != NO_SCRIPT:
                    line = under(placed.centerline.mean(axis=0), found.regions, "line")
                    said = (line.script, line.confidence) if line else ("none", 0)
                    answers[by_hand].append(Answer("", 0, script, *said))
                    kinds_right += [line.handwritten == by_hand] if line else []
    for by_hand, kind in ((False, "printed"), (True, "handwritten")):
        shares = {
            s: fmean(a.script == s for a in answers[by_hand] if a.truth == s) for s in SCRIPTS
        }
        result = summarise([a for a in answers[by_hand] if a.script != "none"])
        print(f"{kind} lines: {fmean(shares.values()):.1%} of {len(answers[by_hand])},", end=" ")
        print(f"calibration gap {result.calibration_error:.3f}")
        if not by_hand:
            for script, share in shares.items():
                note = "" if script in spared else "(no family held out)"
                print(
                    f"  {script} {share:6.1%}",
                    note,
                    result.confusion[script] if share < 0.97 else "",
                )
    print(f"printed or handwritten: {fmean(kinds_right):.1%} of {len(kinds_right)} lines")


def words(model, fonts, count, worn):
    right = []
    for script in [script for script in SCRIPTS if script not in ("Latn", "Latf", "Mong")]:
        for number in range(count):
            host, guest = (script, "Latn") if number % 2 else ("Latn", script)
            page, found = analysed(
                model, fonts, (host,), Random(f"{script} {number}"), True, guest=guest, worn=worn
            )
            for placed in page.lines:
                line, spans = Line(placed.centerline, placed.height), placed.line.spans
                if {host, guest} <= {span[2] for span in spans}:
                    for left, end, true in (span for span in spans if span[2] != NO_SCRIPT):
                        part = line.part(*(x / spans[-1][1] * line.length for x in (left, end)))
                        right.append(covering(part, found.regions) == true)
    print(f"words in mixed lines: {np.mean(right):.1%} of {len(right)}")


def unknown(model, fonts, scripts, count):
    for script in scripts:
        pages = [analysed(model, fonts, (script,), Random(n))[1] for n in range(count)]
        modest = fmean(page.script == UNKNOWN or page.confidence < 0.5 for page in pages)
        print(f"{script}: {modest:.0%} of {count} pages are Zzzz or below 0.5;", end=" ")
        print("answers:", " ".join(sorted({page.script for page in pages})))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("materials", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--pages", type=int, default=16, help="printed pages for each script")
    parser.add_argument("--unknown", default="", help="scripts that this model was trained without")
    options = parser.parse_args()
    model = load_model(options.model)
    if scripts := parse_scripts(options.unknown):
        texts = Texts(options.materials)
        fonts = FontSet(find_faces([options.materials], texts, scripts), texts)
        unknown(model, fonts, scripts, 3 * options.pages)
    else:
        faces, texts = open_materials(options.materials)
        fonts = FontSet(unseen(faces), texts)
        spared = {face.script for face in faces if face.held_out}
        for worn in (False, True):
            print("Worn pages" if worn else "Clean pages")
            lines(model, fonts, spared, options.pages, worn)
            words(model, fonts, max(options.pages // 4, 2), worn)


if __name__ == "__main__":
    main()
