"""Cut a window from a line as loosely as the detector finds lines, and label its frames."""

from dataclasses import dataclass
from math import exp, pi
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.scripts import NO_TEXT
from scriptid.training.examples.labels import IGNORE, LETTER_LABELS, LETTERS_A_FRAME, NO_LETTERS
from scriptid.training.synthesis.ink import LINE_HEIGHT, paste
from scriptid.training.synthesis.noise import field, pixel_grid
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.inputs import FRAME_WIDTH, FRAMES, INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH

SHAPE = (WINDOW_HEIGHT, WINDOW_WIDTH)
LETTER_REACH = 11  # pixels from a frame's middle, within which a letter counts as lying in it


@dataclass(frozen=True)
class Framing:
    """How a kind of line sits in its windows. Each spread is a standard deviation."""

    size: float = -0.03  # the mean logarithm of the height that is cut, over the line's own
    size_spread: float = 0.13
    stretch_spread: float = 0.15
    shift_spread: float = 1.5  # pixels up or down
    tilt_spread: float = 0.013
    slant_spread: float = 0.04
    italic: float = 0.12  # the share of lines that are given an italic's slant
    bend: float = 0.25  # the most pixels by which strokes are bent
    perspective: float = 0
    least_height: float = 0.7  # of `LINE_HEIGHT`, for a word without tall letters
    neighbours: float = 0.6  # the share of windows into which other lines reach
    leading: tuple[float, float] = (0.9, 1.3)
    lone: float = 0.12  # the share of windows that show a line of only a word or so


class Cut(NamedTuple):
    pixels: np.ndarray
    scripts: list[str]  # of each frame
    letters: np.ndarray


def cut(line: SetLine, framing: Framing, rng: Random, gray: np.ndarray | None = None) -> Cut:
    """Return a window of a line's ink, or of the same place in its scan, which is `gray`."""
    pixels, ground = line.ink, 0
    if gray is not None:
        pixels, ground = gray, int(np.median(gray[::3, ::3]))
    left, right = _a_few_words(line, rng) if rng.random() < framing.lone else (0, pixels.shape[1])
    pixels = pixels[:, left:right]
    sheet = cv2.copyMakeBorder(
        pixels, LINE_HEIGHT, LINE_HEIGHT, 0, 0, cv2.BORDER_CONSTANT, value=[ground]
    )
    height = max(line.bottom - line.top, framing.least_height * LINE_HEIGHT)
    if gray is None and rng.random() < framing.neighbours:
        pitch = round(height * rng.uniform(*framing.leading))
        for shift in (-pitch, pitch):
            paste(sheet, np.roll(pixels, rng.randrange(400), 1), 0, LINE_HEIGHT + shift)

    # The line's pixels to one of the window's, downwards and across
    step = height / INK_HEIGHT * exp(rng.gauss(framing.size, framing.size_spread))
    stride = step * exp(rng.gauss(0, framing.stretch_spread))
    spare = pixels.shape[1] - WINDOW_WIDTH * stride
    start = rng.uniform(-12, spare + 8 if spare > 0 else 0)
    x, y = _distorted_grid(framing, min(WINDOW_WIDTH, pixels.shape[1] / stride), rng)
    from_x = (start + stride * x).astype(np.float32)
    from_y = (LINE_HEIGHT + (line.top + line.bottom) / 2 + step * y).astype(np.float32)
    soft = cv2.GaussianBlur(sheet, (3, 3), 0.35 * step)
    window = cv2.remap(soft, from_x, from_y, cv2.INTER_LINEAR, borderValue=[ground])
    if gray is None:
        window = cv2.convertScaleAbs(window, alpha=255 / max(window.max(), 100))

    middles = left + start + stride * FRAME_WIDTH * (np.arange(FRAMES) + 0.5)
    is_inside = (left - 4 * stride < middles) & (middles < right + 4 * stride)
    scripts = [
        _script_at(line, middle) if inside else NO_TEXT
        for middle, inside in zip(middles.clip(left, right).tolist(), is_inside, strict=True)
    ]
    letters = np.where(is_inside[:, None], _letters_at(line, middles, stride), IGNORE)
    return Cut(window, scripts, letters)


def _a_few_words(line: SetLine, rng: Random) -> tuple[int, int]:
    first = rng.randrange(len(line.spans))
    last = min(first + rng.choice((0, 0, 1)), len(line.spans) - 1)
    left, right = line.spans[first][0], line.spans[last][1]
    if len(line.spans) == 1 and right > 6 * LINE_HEIGHT:  # a real line, whose words are not known
        left = rng.randrange(right - 190)
        right = left + rng.randint(70, 190)
    return left, right


def _distorted_grid(framing: Framing, length: float, rng: Random) -> tuple[np.ndarray, np.ndarray]:
    """Return where each pixel is taken from: x from the window's start, and y from its middle."""
    x, y = pixel_grid(SHAPE)
    y = y - WINDOW_HEIGHT / 2 + rng.gauss(0, framing.shift_spread)
    # Faces and hands differ in how tall their small letters are beside the tall ones.
    y = y + rng.gauss(0, 0.8) * np.sin(y * (2 * pi / INK_HEIGHT)) * (abs(y) < INK_HEIGHT / 2)
    slant = rng.gauss(0, framing.slant_spread)
    if rng.random() < framing.italic:
        slant += rng.uniform(0.1, 0.4)
    bend = rng.uniform(0.1, 1) * framing.bend
    grain = rng.uniform(10, 22)
    along = x - length / 2
    depth = 1 + along * rng.gauss(0, framing.perspective)
    return (
        x + slant * y + bend * field(rng, SHAPE, grain),
        y * depth + rng.gauss(0, framing.tilt_spread) * along + bend * field(rng, SHAPE, grain),
    )


def _script_at(line: SetLine, place: float) -> str:
    """Return the script of the nearest word."""
    return min(line.spans, key=lambda span: max(span[0] - place, place - span[1]))[2]


def _letters_at(line: SetLine, middles: np.ndarray, stride: float) -> np.ndarray:
    if len(line.letters) < LETTERS_A_FRAME:
        return NO_LETTERS
    places, codes = line.letters.T
    distances = abs(places - middles[:, None])
    nearest = distances.argsort(axis=1, kind="stable")[:, :LETTERS_A_FRAME]
    is_near = np.take_along_axis(distances, nearest, axis=1) < LETTER_REACH * stride
    return np.where(is_near, codes[nearest] % LETTER_LABELS, IGNORE)
