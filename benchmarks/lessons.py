"""Labelled pages in one face, for the benchmark of `scriptid train`."""

from functools import partial
from random import Random

import numpy as np
from PIL import Image

from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, render


def write_lesson(folder, face, texts, count, turned=False, palest=255):
    """Return the pages' LABELS file. If `turned`, every fourth page is upside down.

    A page is drawn again if its ink is lighter than the gray level `palest`.
    """
    folder.mkdir(parents=True)
    for number in range(count):
        rng, rotation = Random(f"{face.path.name} {number}"), 180 * (turned and number % 4 == 3)
        spec = PageSpec((face.script,), (600, 640), between(rng, 22, 40), rotation=rotation)
        pages = iter(partial(render, FontSet([face], texts), spec, rng), None)
        page = next(page for page in pages if np.quantile(page.pixels, 0.01) <= palest)
        Image.fromarray(page.pixels).save(folder / f"{number}.jpg", quality=85)
    rows = "".join(f"{number}.jpg,{face.script}\n" for number in range(count))
    (folder / "labels.csv").write_text(f"file,script\n{rows}")
    return folder / "labels.csv"
