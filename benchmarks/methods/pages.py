"""Renders, changes and lists the pages on which the methods are compared."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.fonts import Face, FontSet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, outline, render
from scriptid.training.synthesis.texts import Texts

# Those that have both a font family which the shipped model has not seen, and real pages
SCRIPTS = (
    "Latn Cyrl Grek Armn Geor Hebr Arab Ethi Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh "
    "Tibt Thai Khmr Mymr Hant Jpan Kore"
).split()
SHAPE = (900, 1000)
CLEAN_HEIGHT = 40  # pixels of a line in 10-point type at 300 dpi
PAPER = 235  # the gray level of an empty part of a page
Row = tuple[str, str]  # a file and its script


def write_labels(file: Path, rows: Iterable[Row]) -> Path:
    # Real pages do not say which form of Han they are in, so neither do these.
    named = ({"file": name, "script": script.replace("Hant", "Hani")} for name, script in rows)
    file.write_text("".join(json.dumps(row) + "\n" for row in named))
    return file


def usual_faces(faces: Sequence[Face], script: str, count: int) -> list[Face]:
    """Return the plainest face of `count` families that the shipped model has seen."""
    families = defaultdict(list)
    for face in faces:
        if face.script == script and not (face.held_out or face.handwritten):
            families[face.family].append(face)
    plainest = [min(family, key=lambda face: len(face.path.name)) for family in families.values()]
    Random(script).shuffle(plainest)
    return sorted(plainest, key=lambda face: not (face.bookish or "noto" in face.family))[:count]


def render_page(
    face: Face, texts: Texts, rng: Random, *, worn: bool, handwritten: bool = False
) -> RenderedPage:
    height = between(rng, 26, 44) if worn else CLEAN_HEIGHT * rng.uniform(0.9, 1.1)
    spec = PageSpec((face.script,), SHAPE, height, worn=worn, handwritten=handwritten)
    page = render(FontSet([face], texts), spec, rng)
    # Even a good scan is a little soft and grainy.
    soft = page.pixels if worn else _noisy(cv2.GaussianBlur(page.pixels, (0, 0), 0.7), 6)
    return RenderedPage(soft, page.lines)


def save(file: Path, pixels: np.ndarray) -> str:
    file.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(file), pixels, (cv2.IMWRITE_JPEG_QUALITY, 90))
    return str(file)


def _first_lines(page: RenderedPage, count: float) -> np.ndarray:
    """Return a page's pixels with all but its first lines blanked out."""
    mask = np.zeros_like(page.pixels)
    for placed in page.lines[: int(count)]:
        cv2.fillPoly(mask, [outline(placed, 1.15).astype(np.int32)], 1)
    return np.where(mask, page.pixels, PAPER)


def _scaled(page: RenderedPage, dpi: float) -> np.ndarray:
    return cv2.resize(page.pixels, None, fx=dpi / 300, fy=dpi / 300, interpolation=cv2.INTER_AREA)


def _noisy(pixels: np.ndarray, deviation: float) -> np.ndarray:
    """Add Gaussian noise, after narrowing the range of grays to leave room for it."""
    grain = np.random.default_rng(0).normal(0, deviation, pixels.shape)
    return np.clip(20 + pixels * (215 / 255) + grain, 0, 255).astype(np.uint8)


def _skewed(page: RenderedPage, degrees: float) -> np.ndarray:
    wide = np.pad(page.pixels, 150, constant_values=PAPER)
    turn = cv2.getRotationMatrix2D(np.divide(wide.shape[::-1], 2).tolist(), degrees, 1)
    return cv2.warpAffine(wide, turn, wide.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


# Each sweep changes a clean page in one way. It has the levels to try, and the function for it.
SWEEPS: dict[str, tuple[Sequence[float], Callable[[RenderedPage, float], np.ndarray]]] = {
    "Lines of text": ((1, 2, 4, 8, 12), _first_lines),
    "Resolution (dpi)": ((50, 75, 100, 150, 300), _scaled),
    "Noise (gray levels)": ((0, 30, 60, 90, 120), lambda page, by: _noisy(page.pixels, by)),
    "Skew (degrees)": ((0, 5, 10, 15, 25), _skewed),
}


def real_books(labels: Path) -> dict[str, dict[str, list[str]]]:
    """Return the printed pages that have a clear main script, by script and by book."""
    books: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, labels.read_text("utf-8").splitlines()):
        if row["kind"] == "printed" and row["level"] == "page" and row["dominant_clear"]:
            books[row["scripts"][0]][row["source"]].append(str(labels.parent / row["file"]))
    return books
