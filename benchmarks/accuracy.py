"""Accuracy on rendered pages: in font families that training never saw, and in unknown scripts.

python -m benchmarks.accuracy MATERIALS [--model M] [--pages N]

MATERIALS is the folder of fonts and text that `make model` fetches.
"""

import argparse
from collections import Counter
from pathlib import Path
from random import Random

from scriptid.models import Model, load_model, prepare_process
from scriptid.records import Analysis
from scriptid.scripts import SCRIPTS, UNKNOWN
from scriptid.training.synthesis.assets import unseen
from scriptid.training.synthesis.fonts import FontSet, find_faces
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, render
from scriptid.training.synthesis.texts import Texts
from scriptid.vision.array_scan import ArrayScan

SHAPE = (700, 800)
# Training shows none of these, not even as examples of an unknown script. The first four are
# close relatives of Devanagari or Bengali.
NEVER_SEEN = (
    "Newa", "Shrd", "Sylo", "Tirh", "Aghb", "Bass", "Elba", "Gonm", "Medf", "Mroo", "Pauc", "Soyo",
)  # fmt: skip


def answers(model: Model, fonts: FontSet, script: str, count: int) -> list[Analysis]:
    """Return what the model makes of so many worn, printed pages in one script."""
    found = []
    for number in range(count):
        rng = Random(f"{script} {number}")
        spec = PageSpec((script,), SHAPE, height=between(rng, 22, 40), vocabulary=100)
        found.append(model.analyse(ArrayScan(render(fonts, spec, rng).pixels)))
    return found


def report_known(model: Model, fonts: FontSet, held_out: set[str], count: int) -> None:
    """A page is right only with its exact code, so `Hani` is wrong for `Hans`."""
    right = 0
    for script in SCRIPTS:
        said = Counter(page.script for page in answers(model, fonts, script, count))
        right += said[script]
        share = said.pop(script, 0) / count
        note = "" if script in held_out else "(no family could be held out)"
        print(f"{script} {share:4.0%}", note, dict(said) or "", flush=True)
    print(f"All scripts: {right / count / len(SCRIPTS):.1%} of {count * len(SCRIPTS)} pages")


def report_unknown(model: Model, fonts: FontSet, count: int) -> None:
    """A page is right if it is called unknown, or gets a confidence below a half."""
    right = 0
    for script in NEVER_SEEN:
        pages = answers(model, fonts, script, count)
        wrong = [page.script for page in pages if page.script != UNKNOWN and page.confidence >= 0.5]
        right += count - len(wrong)
        print(f"{script} {1 - len(wrong) / count:4.0%}", dict(Counter(wrong)) or "", flush=True)
    total = count * len(NEVER_SEEN)
    print(f"Unknown scripts: {right / total:.1%} of {total} pages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("materials", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--pages", type=int, default=20, help="for each script")
    options = parser.parse_args()
    prepare_process()
    model = load_model(options.model)
    texts = Texts(options.materials)
    faces = find_faces([options.materials], texts, (*SCRIPTS, *NEVER_SEEN))
    held_out = {face.script for face in faces if face.held_out}
    fonts = FontSet(unseen(faces), texts)
    report_known(model, fonts, held_out, options.pages)
    report_unknown(model, fonts, options.pages)


if __name__ == "__main__":
    main()
