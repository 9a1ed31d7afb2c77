"""Cut a window from a line as loosely as the detector finds lines, and label its frames.

A frame is one of the narrow upright slices of a window, for each of which the classifier answers.
"""

from math import exp, pi
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.scripts import NO_TEXT
from scriptid.training.examples.framing import Framing
from scriptid.training.examples.labels import IGNORE, LETTER_LABELS, LETTERS_A_FRAME, NO_LETTERS
from scriptid.training.synthesis.ink import LINE_HEIGHT, paste
from scriptid.training.synthesis.noise import field, pixel_grid
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.inputs import FRAME_WIDTH, FRAMES, INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH

WINDOW_SHAPE = (WINDOW_HEIGHT, WINDOW_WIDTH)
MARGIN = LINE_HEIGHT  # rows that are added above and below a line, for the window to reach into
# In the window's pixels, from a frame's centre
LETTER_REACH = 11  # a letter this near counts as lying in the frame
TEXT_REACH = 4  # a frame this near to the end of a line still has its script
WORD_LENGTHS = (70, 190)  # pixels, of the part that stands for a word or two of a real line


class Cut(NamedTuple):
    pixels: np.ndarray
    scripts: list[str]  # of each frame
    letters: np.ndarray  # the labels of the letters in each frame


def cut(line: SetLine, framing: Framing, rng: Random, scan: np.ndarray | None = None) -> Cut:
    """Return a window of a line's ink, or of the same place in the gray `scan` of a real line."""
    image = line.ink if scan is None else scan
    background = 0 if scan is None else int(np.median(scan[::3, ::3]))
    is_lone_word = rng.random() < framing.lone_word_share
    left, right = _a_word_or_two(line, rng) if is_lone_word else (0, image.shape[1])
    part = image[:, left:right]
    length = part.shape[1]
    padded = np.pad(part, ((MARGIN, MARGIN), (0, 0)), constant_values=background)
    height = max(line.height, framing.least_height * LINE_HEIGHT)
    if scan is None and rng.random() < framing.neighbours_share:
        _add_neighbours(padded, part, rng, pitch=round(height * rng.uniform(*framing.leading)))

    # How many of the line's pixels one of the window's takes up
    y_step = (
        height / INK_HEIGHT * exp(rng.gauss(framing.log_height_mean, framing.log_height_spread))
    )
    x_step = y_step * exp(rng.gauss(0, framing.stretch_spread))
    spare_length = length - WINDOW_WIDTH * x_step
    start = rng.uniform(-12, spare_length + 8 if spare_length > 0 else 0)  # may overhang the ends
    middle = MARGIN + (line.top + line.bottom) / 2
    x, y = _distorted_grid(framing, rng, text_width=min(WINDOW_WIDTH, length / x_step))
    from_x = (start + x_step * x).astype(np.float32)
    from_y = (middle + y_step * y).astype(np.float32)
    antialiased = cv2.GaussianBlur(padded, (3, 3), 0.35 * y_step)
    window = cv2.remap(antialiased, from_x, from_y, cv2.INTER_LINEAR, borderValue=[background])
    if scan is None:  # the blur has made thin strokes pale
        window = cv2.convertScaleAbs(window, alpha=255 / max(window.max(), 100))

    centres = left + start + x_step * FRAME_WIDTH * (np.arange(FRAMES) + 0.5)
    reach = TEXT_REACH * x_step
    has_text = (centres > left - reach) & (centres < right + reach)
    scripts = [
        _script_at(line, centre) if is_text else NO_TEXT
        for centre, is_text in zip(centres.clip(left, right).tolist(), has_text, strict=True)
    ]
    letters = _letters_at(line, centres, reach=LETTER_REACH * x_step)
    return Cut(window, scripts, np.where(has_text[:, None], letters, IGNORE))


def _a_word_or_two(line: SetLine, rng: Random) -> tuple[int, int]:
    """Return the left and right of a short part of a line."""
    first = rng.randrange(len(line.spans))
    last = min(first + rng.choice((0, 0, 1)), len(line.spans) - 1)
    left, _, _ = line.spans[first]
    _, right, _ = line.spans[last]
    if len(line.spans) == 1 and right > 6 * LINE_HEIGHT:  # a real line, whose words are not known
        left = rng.randrange(right - max(WORD_LENGTHS))
        right = left + rng.randint(*WORD_LENGTHS)
    return left, right


def _add_neighbours(padded: np.ndarray, ink: np.ndarray, rng: Random, pitch: int) -> None:
    """Paste copies of a line `pitch` pixels above and below it, each shifted along."""
    for top in (MARGIN - pitch, MARGIN + pitch):
        paste(padded, np.roll(ink, rng.randrange(400), axis=1), 0, top)


def _distorted_grid(
    framing: Framing, rng: Random, text_width: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return where each pixel is taken from: x from the window's start, and y from its middle."""
    x, y = pixel_grid(WINDOW_SHAPE)
    y = y - WINDOW_HEIGHT / 2 + rng.gauss(0, framing.shift_spread)
    # Faces and hands differ in how tall their small letters are beside the tall ones. One period
    # of a sine stretches the middle of the line, and leaves its top and bottom where they are.
    is_in_line = abs(y) < INK_HEIGHT / 2
    y = y + rng.gauss(0, 0.8) * np.sin(y * (2 * pi / INK_HEIGHT)) * is_in_line
    slant = rng.gauss(0, framing.slant_spread)
    if rng.random() < framing.italic_share:
        slant += rng.uniform(0.1, 0.4)
    bend = rng.uniform(0.1, 1) * framing.most_bend
    grain = rng.uniform(10, 22)
    from_centre = x - text_width / 2
    foreshortening = 1 + from_centre * rng.gauss(0, framing.perspective_spread)
    x_bend = bend * field(rng, WINDOW_SHAPE, grain)
    tilt = rng.gauss(0, framing.tilt_spread)
    y_bend = bend * field(rng, WINDOW_SHAPE, grain)
    return x + slant * y + x_bend, y * foreshortening + tilt * from_centre + y_bend


def _script_at(line: SetLine, x: float) -> str:
    """Return the script of the nearest word."""

    def distance(span: tuple[int, int, str]) -> float:
        left, right, _ = span
        return max(left - x, x - right)

    _, _, script = min(line.spans, key=distance)
    return script


def _letters_at(line: SetLine, centres: np.ndarray, reach: float) -> np.ndarray:
    """Return the labels of the letters nearest to each x, and IGNORE for any beyond `reach`."""
    if len(line.letters) < LETTERS_A_FRAME:
        return NO_LETTERS
    positions, code_points = line.letters.T
    distances = abs(positions - centres[:, None])
    nearest = distances.argsort(axis=1, kind="stable")[:, :LETTERS_A_FRAME]
    is_near = np.take_along_axis(distances, nearest, axis=1) < reach
    return np.where(is_near, code_points[nearest] % LETTER_LABELS, IGNORE)
