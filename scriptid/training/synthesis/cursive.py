"""Write joined-up handwriting from the pen paths of `cursive.toml`.

Few fonts have the letters of cursive Greek or Armenian, which are far from those of type.
"""

import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.handwriting import Hand
from scriptid.training.synthesis.ink import LINE_HEIGHT, scaled
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pen import Pen

SHAPES = Path(__file__).with_name("cursive.toml")
X_HEIGHT = 10  # in the units of the shapes
POINTS_A_SEGMENT = 6
MARGIN = 6  # pixels
LOYALTY = 0.85  # the share of a writer's letters that take their usual shape

Shape = list[np.ndarray]  # strokes, each of points (x, y) with y upwards


@cache
def _shapes_by_letter() -> dict[str, list[Shape]]:
    listed = tomllib.loads(SHAPES.read_text("utf-8"))
    shapes = {
        name: [
            np.array([point.split(",") for point in stroke.split()], float)
            for stroke in text.split("|")
        ]
        for name, text in listed["shapes"].items()
    }
    return {
        letter: [shapes[name] for name in names.split()]
        for letter, names in listed["letters"].items()
    }


class Cursive:
    """One writer, who has a shape of their own for each letter."""

    def __init__(self, hand: Hand, rng: Random) -> None:
        self._rng = rng
        self._hand = hand
        self._pen = hand.pen or Pen.round(between(rng, 1.7, 3.5), 0.3)
        self._joins = rng.choice((rng.uniform(0.1, 0.6), rng.uniform(0.6, 1)))
        self._width = between(rng, 0.9, 1.9)
        self._reach = between(rng, 0.55, 1.5)  # of the tall letters, and those that hang
        self._spacing = rng.uniform(0.5, 5)
        self._habit = rng.uniform(0.3, 0.9)  # how far its shapes are from the models
        # Its small letters are smaller than those of type, so the pen is made finer to match.
        self._enlargement = rng.uniform(1.1, 1.6)
        self._usual: dict[str, Shape] = {}

    def covers(self, text: str) -> bool:
        return all(c in _shapes_by_letter() for c in unicodedata.normalize("NFD", text.lower()))

    def write(self, text: str) -> tuple[np.ndarray, int]:
        """Return a word's ink and its top. Letters that have no shape are left out."""
        strokes = self._strokes(unicodedata.normalize("NFD", text.lower()))
        if not strokes:
            return np.zeros((0, 0), np.uint8), 0
        paths = [self._in_pixels(_curve_through(stroke)) for stroke in strokes]
        corner = np.floor(np.concatenate(paths).min(axis=0)) - MARGIN
        columns, rows = (np.concatenate(paths).max(axis=0) - corner + MARGIN).astype(int)
        there_and_back = [np.concatenate([path, path[::-1]]) - corner for path in paths]
        ink = self._pen.draw(there_and_back, (rows, columns), self._rng)
        if not ink.any():
            return np.zeros((0, 0), np.uint8), 0
        left, top, width, height = cv2.boundingRect(ink)
        shrink = 1 / self._enlargement
        word = scaled(ink[top : top + height, left : left + width], shrink, shrink)
        return word, round((top + corner[1]) * shrink)

    def _strokes(self, text: str) -> list[np.ndarray]:
        rng = self._rng
        bodies: list[np.ndarray] = []  # the strokes that may run on through several letters
        marks: list[np.ndarray] = []
        start = next_start = 0.0
        for letter in filter(_shapes_by_letter().__contains__, text):
            if unicodedata.combining(letter):
                marks += [stroke + (start, 0) for stroke in self._shape(letter)]
                continue
            start = next_start
            offset = (start, rng.gauss(0, 0.45 * self._hand.unevenness))
            body, *others = (stroke + offset for stroke in self._shape(letter))
            marks += others
            if bodies and letter.isalpha() and rng.random() < self._joins:
                # The first point is given twice, since the pen turns sharply into most letters.
                bodies[-1] = np.concatenate([bodies[-1], body[:1], body])
            else:
                bodies.append(body)
            next_start = body[:, 0].max() + self._spacing + rng.gauss(0, 0.6)
        return bodies + marks if bodies else []

    def _shape(self, letter: str) -> Shape:
        if letter not in self._usual or self._rng.random() > LOYALTY:
            model = self._rng.choice(_shapes_by_letter()[letter])
            shape = self._varied(model, self._habit)
            self._usual.setdefault(letter, shape)
        else:
            shape = self._usual[letter]
        return self._varied(shape, 0.35 * self._hand.unevenness)

    def _varied(self, shape: Shape, spread: float) -> Shape:
        noise = np.random.default_rng(self._rng.getrandbits(32))
        size = 1 + noise.normal(0, 0.14 * spread, 2)
        return [stroke * size + noise.normal(0, 0.8 * spread, stroke.shape) for stroke in shape]

    def _in_pixels(self, path: np.ndarray) -> np.ndarray:
        x, y = path.T
        body = y.clip(0, X_HEIGHT)
        y = body + self._reach * (y - body)
        scale = self._enlargement * LINE_HEIGHT / X_HEIGHT / (1 + 1.7 * self._reach)
        return scale * np.column_stack([self._width * x + self._hand.slant * y, -y])


def _curve_through(points: np.ndarray) -> np.ndarray:
    """Return a Catmull-Rom spline, which passes through every point."""
    padded = np.concatenate([points[:1], points, points[-1:]])
    before, start, end, after = padded[:-3], padded[1:-2], padded[2:-1], padded[3:]
    t = np.linspace(0, 1, POINTS_A_SEGMENT)[:, None, None]
    curve = (
        start
        + t * (end - before) / 2
        + t**2 * (before - 2.5 * start + 2 * end - after / 2)
        + t**3 * (1.5 * (start - end) + (after - before) / 2)
    )
    return curve.swapaxes(0, 1).reshape(-1, 2)
