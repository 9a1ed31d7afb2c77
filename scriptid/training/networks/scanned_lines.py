"""Real text lines, and real paper, for the classifier to learn from and to be tested on."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np

from scriptid.training.synthesis.typeset import LINE_HEIGHT, SetLine, scaled
from scriptid.vision.inputs import WINDOW_HEIGHT, WINDOW_WIDTH
from scriptid.vision.lines import Line

ROWS = round(1.25 * LINE_HEIGHT)  # of a line with its margins
# Never trained on, like every source under a share-alike licence, which would bind the weights
HELD_OUT = {"tarima-figure", "htromance-italian", "testaments-de-poilus", "timeus"}
HELD_OUT |= {"openpecha-w30125", "banti-praasa", "argus-des-brevets"}
MIXED = {"lectaurep-mariages", "lectaurep-repertoires", "stanford-memorials"}  # partly printed
GOTHIC = {"gallicorpora-incunables"}  # labelled Latin, though most of its type is blackletter
LINES_A_PAGE, PAPERS_A_PAGE = 30, 40
FAINTEST_INK = 0.78  # of the paper's brightness: a darker mark may be text that nobody outlined


@dataclass(frozen=True)
class ScannedLine:
    gray: np.ndarray
    line: SetLine  # its ink alone, which can be put on any paper
    source: str
    held_out: bool


def scanned_lines(folder: Path) -> Iterator[ScannedLine]:
    """Yield the lines kept as `SCRIPT/SOURCE/*.jpg` beside a `sources.jsonl`."""
    for source in _rows(folder / "sources.jsonl"):
        for file in sorted((folder / source["script"] / source["source"]).glob("*.jpg")):
            gray = _gray(file)
            column = source["script"] in ("Hani", "Jpan") and len(gray) > gray.shape[1]
            yield _scanned(np.rot90(gray) if column else gray, source, source["script"], column)


def lines_of_pages(folder: Path, rng: Random) -> Iterator[ScannedLine]:
    """Yield level lines cut from the pages that a `labels.jsonl` outlines."""
    for page in _rows(folder / "labels.jsonl"):
        gray = _gray(folder / page["file"])
        for line in rng.sample(page["lines"], min(len(page["lines"]), LINES_A_PAGE)):
            polygon = np.array(line["polygon"], np.float32)
            ends = np.array(line.get("baseline") or [(0, 0)], float)[[0, -1]]
            if abs(ends[1] - ends[0]) @ (1, -4) < 4 * WINDOW_HEIGHT:  # short, or steep
                continue
            centerline = Line(ends[np.argsort(ends[:, 0])], 0)
            turn = cv2.getRotationMatrix2D((0, 0), centerline.angle, 1)
            x, y, width, height = cv2.boundingRect(cv2.transform(polygon[None], turn))
            turn[:, 2] = -x, -y
            strip = cv2.warpAffine(gray, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
            if height > WINDOW_HEIGHT / 2 and cv2.contourArea(polygon) > 0.55 * width * height:
                yield _scanned(strip, page, page["scripts"][0], False)


def papers(folder: Path, rng: Random) -> Iterator[np.ndarray]:
    """Yield windows of bare paper, with its stains and whatever shows through."""
    for page in filter(lambda page: not is_held_out(page), _rows(folder / "labels.jsonl")):
        gray = _gray(folder / page["file"])
        text = np.zeros_like(gray)
        for line in page["lines"]:
            cv2.fillPoly(text, [np.array(line["polygon"], np.int32)], 1)
        for _ in range(PAPERS_A_PAGE):
            y, x = (rng.randrange(n) for n in gray.shape)
            place = np.s_[y : y + WINDOW_HEIGHT, x : x + WINDOW_WIDTH]
            patch = gray[place]
            is_bare = not text[place].any() and patch.min() > FAINTEST_INK * np.median(patch) > 70
            if is_bare and patch.shape == (WINDOW_HEIGHT, WINDOW_WIDTH) and patch.std() > 1.5:
                yield patch.copy()


def is_held_out(source: dict[str, Any]) -> bool:
    return source["source"] in HELD_OUT or "-SA-" in source["licence"]


def _scanned(gray: np.ndarray, source: dict[str, Any], script: str, column: bool) -> ScannedLine:
    gray = scaled(np.ascontiguousarray(gray), ROWS / len(gray), ROWS / len(gray))[:, : 20 * ROWS]
    depth = cv2.morphologyEx(gray, cv2.MORPH_BLACKHAT, np.ones((15, 15), np.uint8))
    level = cv2.threshold(depth, 0, 255, cv2.THRESH_OTSU)[0] + 1
    ink = (np.clip((depth / level - 0.45) / 1.2, 0, 1) * 255).astype(np.uint8)
    # The neighbours reach into the margins, so those count for less.
    mass = np.cumsum(ink.sum(axis=1) * np.hanning(ROWS + 8)[4:-4] ** 0.7 + 1)
    top, bottom = np.searchsorted(mass, (0.01 * mass[-1], 0.99 * mass[-1])).tolist()
    script = "Hant" if script == "Hani" else script
    spans, handwritten = ((0, ink.shape[1], script),), source["kind"] == "handwritten"
    line = SetLine(ink, max(top - 1, 0), bottom + 2, spans, script, handwritten, column)
    return ScannedLine(gray.copy(), line, source["source"], is_held_out(source))


def _rows(file: Path) -> list[dict[str, Any]]:
    return [*map(json.loads, file.read_text("utf-8").splitlines())]


def _gray(file: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE))
