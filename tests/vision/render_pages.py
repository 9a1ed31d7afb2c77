"""Render the pages that the vision tests read: `python -m tests.vision.render_pages MATERIALS`.

They are kept as files, since the fonts come from Debian and npm. Each is seeded by its name.
"""

import sys
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image

from scriptid.training.synthesis.assets import open_materials
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.layout import Sheet
from scriptid.training.synthesis.noise import field
from scriptid.training.synthesis.output import as_labels, truth
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, render
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.typeset import Setter

FOLDER = Path(__file__).with_name("pages")
SHAPE = (760, 640)


def clean(fonts, name, scripts, shape=SHAPE, height=26, guest=None, width=0.86):
    """One line for each of `scripts`, black on white."""
    rng = Random(name)
    sheet = Sheet(shape, rng, height)
    setters = {script: Setter(fonts, script, rng) for script in dict.fromkeys(scripts)}
    for number, script in enumerate(scripts):
        other = setters[script].guest(fonts, guest) if guest and number % 3 == 1 else None
        box = (shape[1] * (1 - width) / 2, 40 + height * 1.5 * number, shape[1] * width)
        sheet.put(setters[script], box, height, guest=other, digits=0)
    return RenderedPage(255 - sheet.ink, sheet.lines)


def retouched(page, change):
    return RenderedPage(np.clip(change(page.pixels / 255) * 255, 0, 255).astype("u1"), page.lines)


def pages(fonts):
    rng = Random(0)
    for name, spec in {
        "latin": PageSpec(("Latn",), SHAPE),
        "cyrillic": PageSpec(("Cyrl",), SHAPE),
        "fraktur": PageSpec(("Latf",), SHAPE),
        "naskh": PageSpec(("Arab",), SHAPE, 32),
        "nastaliq": PageSpec(("Aran",), SHAPE, 40),
        "traditional": PageSpec(("Hant",), SHAPE),
        "vertical-japanese": PageSpec(("Jpan",), SHAPE, vertical=True),
        "mongolian": PageSpec(("Mong",), SHAPE),
        "skewed": PageSpec(("Deva",), SHAPE, 30, skew=14),
        "handwritten": PageSpec(("Latn",), SHAPE, 34, handwritten=True),
        "simplified": PageSpec(("Hans",), SHAPE),
        "unknown": PageSpec(("Tfng",), SHAPE),
    }.items():
        yield name, render(fonts, spec, Random(name))
    yield "simplified-clean", clean(fonts, "simplified", ["Hans"] * 17)
    yield "alternating", clean(fonts, "alternating", ["Deva", "Latn", "Taml"] * 5)
    yield "one-line", clean(fonts, "one-line", ["Latn"] * 9 + ["Hebr"] + ["Latn"] * 7)
    yield "dictionary", clean(fonts, "dictionary", ["Latn"] * 17, guest="Grek")
    yield "title", clean(fonts, "title", ["Beng"] * 2, height=70, width=0.7)
    yield "five-lines", clean(fonts, "five-lines", ["Grek"] * 5, width=0.3)
    yield "word", clean(fonts, "word", ["Deva"], (80, 190), 50)

    def microfiche(light):
        soft = cv2.GaussianBlur(light, (0, 0), 1) + 0.08 * field(rng, light.shape, 2)
        return 0.9 - 0.8 * (soft > 0.66)

    yield "microfiche", retouched(clean(fonts, "microfiche", ["Latn"] * 17), microfiche)
    verso = clean(fonts, "verso", ["Latn"] * 17)
    ghost = 1 - 0.12 * cv2.GaussianBlur(1 - verso.pixels[:, ::-1] / 255, (0, 0), 1.3)
    yield "show-through", retouched(RenderedPage(verso.pixels, []), lambda _: 0.9 * ghost)
    front = clean(fonts, "front", ["Thai"] * 4, height=32)
    yield "over-show-through", retouched(front, lambda light: 0.9 * light * ghost)
    strip = clean(fonts, "tibetan", ["Tibt"] * 4, (260, 1500), 36)
    yield "tibetan", retouched(strip, lambda x: np.pad(0.2 + 0.6 * x, ((0, 300), (0, 60))) + 0.04)
    for number in range(3):
        yield f"plate-{number}", RenderedPage(255 - picture(Random(number), (400, 300)), [])


def main():
    fonts, rows = FontSet(*open_materials(Path(sys.argv[1]))), []
    FOLDER.mkdir(exist_ok=True)
    for name, page in pages(fonts):
        Image.fromarray(page.pixels).save(FOLDER / f"{name}.webp", quality=60)
        rows.append(truth(f"{name}.webp", PageSpec((), handwritten=name == "handwritten"), page))
    (FOLDER / "labels.jsonl").write_bytes(as_labels(rows))


if __name__ == "__main__":
    main()
