"""Real text lines, and real paper, for the classifier to learn from and to be tested on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np

from scriptid.training.real.pages import STROKE, RealPage
from scriptid.training.real.sources import Source, read_gray, read_rows
from scriptid.training.synthesis.ink import LINE_HEIGHT, scaled
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.inputs import WINDOW_HEIGHT, WINDOW_WIDTH
from scriptid.vision.pyramid import Pyramid

ROWS = round(1.25 * LINE_HEIGHT)  # of a line's image, with its margins
ROWS_WITH_NEIGHBOURS = round(1.6 * LINE_HEIGHT)  # of a line that is cut from its page
LONGEST = 20 * LINE_HEIGHT  # pixels. A longer line is cut into pieces
SHORTEST = 2.5  # heights
LEAST_HEIGHT = 10  # pixels, as scanned
MOST_LINES_A_PAGE = 40
PAPERS_A_PAGE = 40
FAINTEST_INK = 0.78  # of the paper's brightness: a darker mark may be text that nobody outlined


@dataclass(frozen=True)
class RealLine:
    source: Source
    gray: np.ndarray
    line: SetLine  # its ink alone, which can be put on any paper


def lines_in(folder: Path) -> Iterator[RealLine]:
    """Yield the lines kept as `SCRIPT/SOURCE/*.jpg` beside a `sources.jsonl`."""
    for row in read_rows(folder / "sources.jsonl"):
        source = Source.of(row)
        for file in sorted((folder / row["script"] / row["source"]).glob("*.jpg")):
            gray = read_gray(file)
            is_column = row["script"] in ("Hani", "Jpan") and len(gray) > gray.shape[1]
            if is_column:
                gray = np.ascontiguousarray(np.rot90(gray))
            gray = scaled(gray, ROWS / len(gray), ROWS / len(gray))
            yield from _pieces(source, gray, is_column, rows=None)


def lines_of(page: RealPage, rng: Random) -> Iterator[RealLine]:
    """Yield some of a marked page's lines, straightened and cut into pieces for training."""
    pixels = Pyramid(ArrayScan(page.gray), 1)
    top = (ROWS_WITH_NEIGHBOURS - LINE_HEIGHT) // 2
    usable = [
        line
        for line in page.lines
        if line.height >= LEAST_HEIGHT and line.length > SHORTEST * line.height
    ]
    for line in rng.sample(usable, min(len(usable), MOST_LINES_A_PAGE)):
        is_column = line.quarter == 1 and page.source.script in ("Hans", "Hant", "Jpan")
        gray = line.strip(pixels, line.height / LINE_HEIGHT, ROWS_WITH_NEIGHBOURS)
        yield from _pieces(page.source, gray, is_column, rows=(top, top + LINE_HEIGHT))


def papers_of(page: RealPage, rng: Random) -> Iterator[np.ndarray]:
    """Yield windows of bare paper, with its stains and whatever shows through."""
    text = np.zeros_like(page.gray)
    for line in page.lines:
        cv2.fillPoly(text, [line.outline(1.5).astype(np.int32)], 1)
    for _ in range(PAPERS_A_PAGE):
        y, x = (rng.randrange(n) for n in page.gray.shape)
        place = np.s_[y : y + WINDOW_HEIGHT, x : x + WINDOW_WIDTH]
        patch = page.gray[place]
        if patch.shape != (WINDOW_HEIGHT, WINDOW_WIDTH) or text[place].any():
            continue
        brightness = np.median(patch)
        if brightness > 90 and patch.min() > FAINTEST_INK * brightness and patch.std() > 1.5:
            yield patch.copy()


def _pieces(
    source: Source, gray: np.ndarray, is_column: bool, rows: tuple[int, int] | None
) -> Iterator[RealLine]:
    """`rows` are the top and the bottom of the line's ink, where they are known."""
    for piece in np.array_split(gray, -(-gray.shape[1] // LONGEST), axis=1):
        ink = _ink_of(piece)
        top, bottom = rows or _ink_rows(ink)
        line = SetLine(
            ink=ink,
            top=top,
            bottom=bottom,
            spans=((0, ink.shape[1], source.script),),
            script=source.script,
            handwritten=source.handwritten is not False,
            column=is_column,
        )
        yield RealLine(source, piece.copy(), line)


def _ink_of(gray: np.ndarray) -> np.ndarray:
    depth = cv2.morphologyEx(gray, cv2.MORPH_BLACKHAT, STROKE)
    level = cv2.threshold(depth, 0, 255, cv2.THRESH_OTSU)[0] + 1
    return (np.clip((depth / level - 0.45) / 1.2, 0, 1) * 255).astype(np.uint8)


def _ink_rows(ink: np.ndarray) -> tuple[int, int]:
    """The neighbours reach into the margins, so those count for less."""
    weights = np.hanning(len(ink) + 8)[4:-4] ** 0.7
    mass = np.cumsum(ink.sum(axis=1) * weights + 1)
    top, bottom = np.searchsorted(mass, (0.01 * mass[-1], 0.99 * mass[-1])).tolist()
    return max(top - 1, 0), bottom + 2
