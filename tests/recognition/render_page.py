"""Pages with known text that mix English with another language, for OCR's test and benchmark.

`python -m tests.recognition.render_page MATERIALS` renders the test's page again.
"""

import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from scriptid.training.synthesis.fonts import FontSet, find_faces
from scriptid.training.synthesis.layout import Sheet
from scriptid.training.synthesis.output import as_labels, truth
from scriptid.training.synthesis.pages import PageSpec, RenderedPage
from scriptid.training.synthesis.texts import Texts
from scriptid.training.synthesis.typeset import Setter

LANGUAGES = {
    "Latn": "eng",
    "Deva": "hin",
    "Beng": "ben",
    "Gujr": "guj",
    "Taml": "tam",
    "Arab": "arb",
}
FOLDER = Path(__file__).with_name("pages")


class PlainTexts(Texts):
    def words(self, script, rng, plain=False):
        return super().words(script, rng, plain=True)


def book_faces(materials):
    """The Noto faces, with the running text of one language for each script."""
    with TemporaryDirectory() as scratch:
        Path(scratch, "udhr").mkdir()
        for name in LANGUAGES.values():
            Path(scratch, f"udhr/{name}.html").symlink_to(materials.resolve() / f"udhr/{name}.html")
        texts = PlainTexts(Path(scratch))
    faces = find_faces([materials / "fonts/fonts-noto-core"], texts, LANGUAGES)
    regular = [f for f in faces if "Regular" in f.path.name and "Kufi" not in f.path.name]
    return FontSet([replace(face, held_out=False) for face in regular], texts)


def mixed_page(case, script, rng, shape=(2400, 1700), height=42):
    """Paragraphs of English and of `script` in turn, a little blurred and grainy."""
    sheet, y = Sheet(shape, rng, height), 3 * height
    sheet.stretch = 1
    setters = [Setter(case, code, rng) for code in ("Latn", script)]
    for setter in setters:
        setter.gap, setter.letterspace, setter.punctuation = 0.3, 0, 0
    while y < shape[0] - 8 * height:
        for _ in range(rng.randint(1, 4)):
            sheet.put(setters[0], (0.08 * shape[1], y, 0.84 * shape[1]), height, digits=0)
            y += 1.5 * height
        y += 0.5 * height
        setters.reverse()
    grain = np.random.default_rng(rng.randrange(2**32)).normal(0, 4, shape)
    light = 235 - 0.8 * cv2.GaussianBlur(sheet.ink, (0, 0), 0.8) + grain
    return RenderedPage(light.clip(0, 255).astype(np.uint8), sheet.lines)


if __name__ == "__main__":
    page = mixed_page(book_faces(Path(sys.argv[1])), "Deva", Random(0), (800, 900), 36)
    FOLDER.mkdir(exist_ok=True)
    Image.fromarray(page.pixels).save(FOLDER / "mixed.webp", quality=60)
    (FOLDER / "labels.jsonl").write_bytes(as_labels([truth("mixed.webp", PageSpec(()), page)]))
