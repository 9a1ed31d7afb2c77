"""Write joined-up handwriting from the pen paths of `cursive.toml`.

Few fonts have the letters of cursive Greek or Armenian, which are far from those of type.
"""

import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from scriptid.training.synthesis.handwriting import Hand
from scriptid.training.synthesis.ink import LINE_HEIGHT, cropped, scaled
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pen import Pen

SHAPES = Path(__file__).with_name("cursive.toml")
X_HEIGHT = 10  # in the units of the shapes
POINTS_A_SEGMENT = 6
MARGIN = 6  # pixels
USUAL_SHAPE_SHARE = 0.85  # of a writer's letters. The rest take any of the letter's shapes

Shape = list[np.ndarray]  # strokes, each of points (x, y) with y upwards


@cache
def _shapes_by_letter() -> dict[str, list[Shape]]:
    listed = tomllib.loads(SHAPES.read_text("utf-8"))
    shapes = {name: _parse_shape(text) for name, text in listed["shapes"].items()}
    return {
        letter: [shapes[name] for name in names.split()]
        for letter, names in listed["letters"].items()
    }


def _parse_shape(text: str) -> Shape:
    """Parse strokes that are parted by "|", each a list of points such as "0,0 5,10"."""
    return [
        np.array([point.split(",") for point in stroke.split()], float)
        for stroke in text.split("|")
    ]


class Cursive:
    """One writer, who has a shape of their own for each letter."""

    def __init__(self, hand: Hand, rng: Random) -> None:
        self._rng = rng
        self._hand = hand
        self._pen = hand.pen or Pen.round(between(rng, 1.7, 3.5), 0.3)
        self._joined_share = rng.choice((rng.uniform(0.1, 0.6), rng.uniform(0.6, 1)))
        self._width_scale = between(rng, 0.9, 1.9)
        self._extender_scale = between(rng, 0.55, 1.5)  # of ascenders and descenders
        self._spacing = rng.uniform(0.5, 5)
        self._individuality = rng.uniform(0.3, 0.9)  # how far its shapes are from the listed ones
        # Its small letters are smaller than those of type, and need a finer pen. So words are
        # written this much too large, and then reduced.
        self._enlargement = rng.uniform(1.1, 1.6)
        self._usual: dict[str, Shape] = {}

    def covers(self, text: str) -> bool:
        """Say whether every character of `text` has a shape."""
        return all(c in _shapes_by_letter() for c in _decomposed(text))

    def write(self, text: str) -> tuple[np.ndarray, int]:
        """Return a word's ink, and the y of its first row when the baseline is at 0.

        Letters that have no shape are left out.
        """
        strokes = self._strokes([c for c in _decomposed(text) if c in _shapes_by_letter()])
        if not strokes:
            return np.zeros((0, 0), np.uint8), 0
        paths = [self._in_pixels(_curve_through(stroke)) for stroke in strokes]
        corner = np.floor(np.concatenate(paths).min(axis=0)) - MARGIN
        columns, rows = (np.concatenate(paths).max(axis=0) - corner + MARGIN).astype(int)
        there_and_back = [np.concatenate([path, path[::-1]]) - corner for path in paths]
        ink = self._pen.draw(there_and_back, (rows, columns), self._rng)
        if not ink.any():
            return np.zeros((0, 0), np.uint8), 0
        ink, first_row = cropped(ink)
        shrink = 1 / self._enlargement
        return scaled(ink, shrink, shrink), round((first_row + corner[1]) * shrink)

    def _strokes(self, letters: list[str]) -> list[np.ndarray]:
        """Lay letters out from left to right, join some, and return all the word's strokes."""
        rng = self._rng
        bodies: list[np.ndarray] = []  # the strokes that may run on through several letters
        marks: list[np.ndarray] = []  # dots, bars and accents
        start = next_start = 0.0
        for letter in letters:
            if unicodedata.combining(letter):  # an accent goes over the letter before it
                marks += [stroke + (start, 0) for stroke in self._shape(letter)]
                continue
            start = next_start
            offset = (start, rng.gauss(0, 0.45 * self._hand.unevenness))
            body, *others = (stroke + offset for stroke in self._shape(letter))
            marks += others
            if bodies and letter.isalpha() and rng.random() < self._joined_share:
                # The first point is given twice, since the pen turns sharply into most letters.
                bodies[-1] = np.concatenate([bodies[-1], body[:1], body])
            else:
                bodies.append(body)
            next_start = body[:, 0].max() + self._spacing + rng.gauss(0, 0.6)
        return bodies + marks if bodies else []

    def _shape(self, letter: str) -> Shape:
        """Return a letter as it is written this once. Its first shape becomes the usual one."""
        if letter not in self._usual or self._rng.random() > USUAL_SHAPE_SHARE:
            listed = self._rng.choice(_shapes_by_letter()[letter])
            shape = self._varied(listed, self._individuality)
            self._usual.setdefault(letter, shape)
        else:
            shape = self._usual[letter]
        return self._varied(shape, 0.35 * self._hand.unevenness)

    def _varied(self, shape: Shape, spread: float) -> Shape:
        """Return a shape with its width, its height and each of its points changed at random."""
        noise = np.random.default_rng(self._rng.getrandbits(32))
        size = 1 + noise.normal(0, 0.14 * spread, 2)
        return [stroke * size + noise.normal(0, 0.8 * spread, stroke.shape) for stroke in shape]

    def _in_pixels(self, path: np.ndarray) -> np.ndarray:
        """Return a path in this writer's proportions and slant, in pixels with y downwards."""
        x, y = path.T
        y_in_body = y.clip(0, X_HEIGHT)
        y = y_in_body + self._extender_scale * (y - y_in_body)
        x = self._width_scale * x + self._hand.slant * y
        line_height_in_x_heights = 1 + 1.7 * self._extender_scale
        scale = self._enlargement * LINE_HEIGHT / X_HEIGHT / line_height_in_x_heights
        return scale * np.column_stack([x, -y])


def _decomposed(text: str) -> str:
    """Return small letters, with their accents as characters of their own."""
    return unicodedata.normalize("NFD", text.lower())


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
