"""Things on a page that are no text. Each is ink from 0 to 255, of a given shape."""

from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.noise import between, clouds, field, grid

Shape = tuple[int, ...]


def picture(rng: Random, shape: Shape) -> np.ndarray:
    kinds = [_photo, clutter, _engraving, _marbling, _drawing, _woodcut, _woodcut]
    kinds += [ornament, ornament, _card, _ruler, _staves, _staves, _staves]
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


def ornament(rng: Random, shape: Shape) -> np.ndarray:
    side = rng.randint(4, 30)
    corner = field(rng, (side, side), max(1.5, side / rng.uniform(2, 6))) > rng.uniform(-0.2, 0.8)
    tile = np.pad(corner, ((0, side), (0, side)), "symmetric").astype(np.float32)
    return np.pad(tile, ((0, shape[0]), (0, shape[1])), "wrap")[: shape[0], : shape[1]]


def _card(rng: Random, shape: Shape) -> np.ndarray:
    """A colour card's patches."""
    x, y = grid(shape)
    side = rng.randint(10, 70)
    tones = 0.5 + 0.3 * field(rng, (shape[0] // side + 1, shape[1] // side + 1))
    patches = tones[(y // side).astype(int), (x // side).astype(int)]
    return np.where((x % side < side / 8) | (y % side < side / 8), rng.choice((0, 1)), patches)


def _ruler(rng: Random, shape: Shape) -> np.ndarray:
    x, y = grid(shape)
    step, tick = between(rng, 2.5, 12), between(rng, 4, 20)
    depth, number = y % (tick * rng.uniform(4, 9)), x // step
    ticks = (x % step < max(step / 4, 1)) & (depth < tick * np.where(number % 5, 1, 1.7))
    chequer = (number // 5 % 2 > 0) & (abs(depth - 3 * tick) < tick * rng.choice((0, 0.5)))
    return (ticks | chequer) ^ (rng.random() < 0.3)


def _woodcut(rng: Random, shape: Shape) -> np.ndarray:
    """Outlines, with patches of short strokes such as stand for leaves, fur and shadow."""
    ink = np.zeros(shape, np.uint8)
    for _ in range(rng.randint(3, 25)):
        size, pen = between(rng, 3, 25), rng.randint(1, 2)
        x, y, heading = rng.randrange(shape[1]), rng.randrange(shape[0]), rng.uniform(0, 6.28)
        slant, sweep = rng.uniform(0, 180), rng.choice((60, 180, 360))
        for _ in range(rng.randint(5, 40)):
            heading += rng.gauss(0, 0.5)
            x, y = x + int(size / 2 * np.cos(heading)), y + int(size / 2 * np.sin(heading))
            axes = (int(size * rng.uniform(0.4, 1)), int(size * rng.uniform(0, 0.5)))
            cv2.ellipse(
                ink, (x, y), axes, slant + rng.gauss(0, 15), 0, sweep, 255, pen, cv2.LINE_AA
            )
    return np.maximum(ink / 255, _drawing(rng, shape))


def clutter(rng: Random, shape: Shape) -> np.ndarray:
    """A street's worth of things, from 0 to 1: walls, rows of windows, railings and leaves."""
    tone = (rng.random() + 0.1 * field(rng, shape, 150)).astype(np.float32)
    for _ in range(rng.randint(4, 16)):
        x, y = rng.randrange(shape[1]) - 40, rng.randrange(shape[0]) - 40
        size, slope, shade = between(rng, 4, 90), rng.gauss(0, 0.12), rng.random()
        wide = size * rng.choice((0.06, 0.15, rng.uniform(0.4, 1.5)))
        step = wide + size * between(rng, 0.08, 1)
        unit = np.array([(0, 0), (wide, wide * slope), (wide, size + wide * slope), (0, size)])
        for row in range(rng.choice((1, 1, 2, 5))):
            for n in range(rng.randint(1, 20)):
                corners = unit + (x + n * step, y + n * step * slope + row * size * 1.3)
                cv2.fillConvexPoly(tone, corners.astype(np.int32), shade + rng.gauss(0, 0.04))
        a, b = ((rng.randrange(shape[1]), rng.randrange(shape[0])) for _ in "ab")
        cv2.line(tone, a, b, rng.random(), round(between(rng, 1, 14)))
    leaves = clouds(rng, shape, between(rng, 60, 200)) > rng.uniform(0.3, 2)
    foliage = rng.uniform(0.15, 0.5) + 0.2 * clouds(rng, shape, between(rng, 3, 14))
    return np.clip(cv2.GaussianBlur(np.where(leaves, foliage, tone), (0, 0), 0.7), 0, 1)


def _staves(rng: Random, shape: Shape) -> np.ndarray:
    """Music, drawn large and then reduced, so that staves of any size are smooth."""
    step, scale = 10, between(rng, 0.25, 1.6)
    ink = np.zeros([int(n / scale) + 1 for n in shape], np.uint8)
    pen, early, tone = rng.randint(1, 2), rng.random() < 0.3, rng.choice((255, 255, 90))
    for top in range(3 * step, len(ink), step * rng.randint(8, 14)):
        for n in range(5):
            cv2.line(ink, (0, top + n * step), (ink.shape[1], top + n * step), tone, pen)
        for n in range(rng.randint(2, 6)):  # a clef and a key
            axes = (rng.randint(3, 9), rng.randint(6, 30 if n < 2 else 14))
            cv2.ellipse(ink, (12 + 9 * n, top + rng.randint(5, 35)), axes, 10, 0, 300, 255, 3)
        x = 80
        while x < ink.shape[1]:
            x = _notes(ink, rng, x, top, step, early)
            if rng.random() < 0.3:
                cv2.line(ink, (x - step, top), (x - step, top + 4 * step), 255, 2)
    return cv2.resize(ink, (shape[1], shape[0]), interpolation=cv2.INTER_AREA) / 255


def _notes(ink: np.ndarray, rng: Random, x: int, top: int, step: int, early: bool) -> int:
    """Draw a few notes, perhaps under a beam or a slur, and return where the next ones start."""
    count, pitch, way = rng.randint(1, 4), rng.randint(14, 45), rng.choice((-1, 1))
    hollow, tips = rng.random() < (0.7 if early else 0.15), []
    for n in range(count):
        head = np.array((x + n * pitch, top + rng.randint(-2, 10) * step // 2))
        axes, slant = ((6, 6), 45) if early else ((7, 5), -20)
        cv2.ellipse(ink, head.tolist(), axes, slant, 0, 360, 255, 2 if hollow else -1)
        foot = head - (0 if early else 6 * way, 0)
        tips.append((foot + (0, 35 * way)).tolist())
        cv2.line(ink, foot.tolist(), tips[-1], 255, 2)
    if not hollow and rng.random() < 0.7:
        cv2.line(ink, tips[0], tips[-1] if count > 1 else (tips[0][0] + 9, tips[0][1]), 255, 5)
    if rng.random() < 0.2:
        cv2.ellipse(ink, (x + pitch, top - step), (pitch, step), 0, 180, 360, 255, 2)
    return x + count * pitch + step
