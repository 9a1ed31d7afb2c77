"""Things on a page that are no text. Each is ink from 0 to 255, of a given shape."""

from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.noise import between, clouds, field, grid

Shape = tuple[int, ...]


def picture(rng: Random, shape: Shape) -> np.ndarray:
    kinds = (_photo, _photo, _engraving, _marbling, _drawing, _drawing, _ornament, _card, _staves)
    return np.clip(rng.choice(kinds)(rng, shape) * 255.0, 0, 255).astype(np.uint8)


def _photo(rng: Random, shape: Shape) -> np.ndarray:
    tone = 0.5 + 0.2 * clouds(rng, shape, between(rng, 8, 150))
    for _ in range(3):
        thing = clouds(rng, shape, between(rng, 20, 200)) > rng.uniform(0, 1)
        texture = field(rng, shape, between(rng, 1, 10), between(rng, 0.5, 3))
        tone = np.where(thing, rng.random() + between(rng, 0.02, 0.3) * texture, tone)
    return tone > 0.5 + 0.25 * field(rng, shape) if rng.random() < 0.25 else tone


def _waves(rng: Random, shape: Shape, period: float, swirl: float) -> np.ndarray:
    x, y = grid(shape)
    angle = rng.choice((0, 1.57, rng.uniform(0, 3.14)))
    phase = (x * float(np.cos(angle)) + y * float(np.sin(angle))) * (6.28 / period)
    return np.sin(phase + swirl * clouds(rng, shape, between(rng, 20, 120)))


def _engraving(rng: Random, shape: Shape) -> np.ndarray:
    tone = clouds(rng, shape, between(rng, 20, 120))
    hatching = _waves(rng, shape, rng.uniform(2.5, 8), rng.uniform(0, 4))
    crossing = _waves(rng, shape, rng.uniform(2.5, 8), 2)
    return (hatching + tone > 0.4) | (crossing + tone > 1.3) | (abs(tone) < 0.04)


def _marbling(rng: Random, shape: Shape) -> np.ndarray:
    veins = _waves(rng, shape, between(rng, 8, 60), rng.uniform(3, 14))
    spots = field(rng, shape, between(rng, 3, 20)) > rng.uniform(0.3, 2)
    return np.where(spots, rng.random(), 0.5 + veins * between(rng, 0.15, 1.5))


def _drawing(rng: Random, shape: Shape) -> np.ndarray:
    ink = np.zeros(shape, np.uint8)
    for _ in range(rng.randint(3, 30)):
        a, b = ((rng.randrange(shape[1]), rng.randrange(shape[0])) for _ in "ab")
        pen, kind = rng.randint(1, 3), rng.random()
        if kind < 0.3:
            cv2.line(ink, a, b, 255, pen, cv2.LINE_AA)
        elif kind < 0.45:
            cv2.rectangle(ink, a, b, 255, pen)
        else:
            axes = (b[0] // 3 + 2, b[1] // 3 + 2)
            cv2.ellipse(ink, a, axes, b[0], 0, rng.uniform(90, 500), 255, pen, cv2.LINE_AA)
    contours = abs(clouds(rng, shape, between(rng, 25, 150))) < rng.choice((0, 0.03, 0.08))
    return np.maximum(ink / 255, contours)


def _ornament(rng: Random, shape: Shape) -> np.ndarray:
    side = rng.randint(4, 30)
    corner = field(rng, (side, side), max(1.5, side / rng.uniform(2, 6))) > rng.uniform(-0.2, 0.8)
    tile = np.pad(corner, ((0, side), (0, side)), "symmetric").astype(np.float32)
    return np.pad(tile, ((0, shape[0]), (0, shape[1])), "wrap")[: shape[0], : shape[1]]


def _card(rng: Random, shape: Shape) -> np.ndarray:
    """A colour card's patches, or a ruler's ticks."""
    x, y = grid(shape)
    side = rng.randint(4, 70)
    if side < 12:
        return (x % side < 1.5) & (y % 90 < np.where(x // side % 5, 12, 22))
    tones = 0.5 + 0.3 * field(rng, (shape[0] // side + 1, shape[1] // side + 1))
    patches = tones[(y // side).astype(int), (x // side).astype(int)]
    return np.where((x % side < side / 8) | (y % side < side / 8), rng.choice((0, 1)), patches)


def _staves(rng: Random, shape: Shape) -> np.ndarray:
    step = rng.randint(3, 8)
    ink = np.zeros(shape, np.float32)
    for top in range(step, shape[0], step * rng.randint(9, 14)):
        ink[top : top + 5 * step : step] = 1
        for x in range(9, shape[1], step * rng.randint(2, 5)):
            y = top + rng.randrange(5 * step)
            cv2.circle(ink, (x, y), step * 2 // 3, 1, -1)
            cv2.line(ink, (x + step // 2, y), (x + step // 2, y - 3 * step), 1)
    return ink
