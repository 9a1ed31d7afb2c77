"""Things on a page that are not text.

Each kind of picture is an array of the given shape, from 0 for paper to 1 for ink.
"""

from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.music import staves
from scriptid.training.synthesis.noise import between, field, fractal_noise, pixel_grid

Shape = tuple[int, ...]


def picture(rng: Random, shape: Shape) -> np.ndarray:
    """Return a picture of any kind, as ink from 0 to 255."""
    draw = rng.choice(KINDS)
    return np.clip(draw(rng, shape) * 255.0, 0, 255).astype(np.uint8)


def _photograph(rng: Random, shape: Shape) -> np.ndarray:
    """Patches of different tones and textures, sometimes as a halftone."""
    tone = 0.5 + 0.2 * fractal_noise(rng, shape, between(rng, 8, 150))
    for _ in range(3):
        is_in_patch = fractal_noise(rng, shape, between(rng, 20, 200)) > rng.uniform(0, 1)
        texture = field(rng, shape, grain=between(rng, 1, 10), stretch=between(rng, 0.5, 3))
        tone = np.where(is_in_patch, rng.random() + between(rng, 0.02, 0.3) * texture, tone)
    if rng.random() < 0.25:
        return tone > 0.5 + 0.25 * field(rng, shape)
    return tone


def _waves(rng: Random, shape: Shape, period: float, swirl: float) -> np.ndarray:
    """Return stripes from -1 to 1, `period` pixels apart, which `swirl` bends."""
    x, y = pixel_grid(shape)
    radians = rng.choice((0, 1.57, rng.uniform(0, 3.14)))
    phase = (x * float(np.cos(radians)) + y * float(np.sin(radians))) * (6.28 / period)
    return np.sin(phase + swirl * fractal_noise(rng, shape, between(rng, 20, 120)))


def _engraving(rng: Random, shape: Shape) -> np.ndarray:
    """Outlines and hatching, which is crossed where the tone is darkest."""
    tone = fractal_noise(rng, shape, between(rng, 20, 120))
    hatching = _waves(rng, shape, period=rng.uniform(2.5, 8), swirl=rng.uniform(0, 4))
    cross_hatching = _waves(rng, shape, period=rng.uniform(2.5, 8), swirl=2)
    outlines = abs(tone) < 0.04
    return (hatching + tone > 0.4) | (cross_hatching + tone > 1.3) | outlines


def _marbling(rng: Random, shape: Shape) -> np.ndarray:
    veins = _waves(rng, shape, period=between(rng, 8, 60), swirl=rng.uniform(3, 14))
    is_spot = field(rng, shape, between(rng, 3, 20)) > rng.uniform(0.3, 2)
    return np.where(is_spot, rng.random(), 0.5 + veins * between(rng, 0.15, 1.5))


def _any_point(rng: Random, shape: Shape) -> tuple[int, int]:
    rows, columns = shape
    return rng.randrange(columns), rng.randrange(rows)


def _drawing(rng: Random, shape: Shape) -> np.ndarray:
    """Lines, boxes and arcs, as in a diagram, and perhaps contours, as on a map."""
    ink = np.zeros(shape, np.uint8)
    for _ in range(rng.randint(3, 30)):
        start = _any_point(rng, shape)
        end = _any_point(rng, shape)
        thickness = rng.randint(1, 3)
        chance = rng.random()
        if chance < 0.3:
            cv2.line(ink, start, end, 255, thickness, cv2.LINE_AA)
        elif chance < 0.45:
            cv2.rectangle(ink, start, end, 255, thickness)
        else:  # the second point serves as random numbers for an arc's size and angle
            axes = (end[0] // 3 + 2, end[1] // 3 + 2)
            _draw_arc(ink, start, axes, end[0], sweep=rng.uniform(90, 500), thickness=thickness)
    altitude = fractal_noise(rng, shape, between(rng, 25, 150))
    contours = abs(altitude) < rng.choice((0, 0.03, 0.08))
    return np.maximum(ink / 255, contours)


def _draw_arc(
    ink: np.ndarray,
    centre: tuple[int, int],
    axes: tuple[int, int],
    tilt: float,
    *,
    sweep: float,
    thickness: int,
) -> None:
    """Draw `sweep` degrees of an ellipse that is turned by `tilt` degrees."""
    cv2.ellipse(ink, centre, axes, tilt, 0, sweep, 255, thickness, cv2.LINE_AA)


def ornament(rng: Random, shape: Shape) -> np.ndarray:
    """A small pattern that is mirrored both ways, and repeated to fill the shape."""
    rows, columns = shape
    side = rng.randint(4, 30)
    grain = max(1.5, side / rng.uniform(2, 6))
    quarter = field(rng, (side, side), grain) > rng.uniform(-0.2, 0.8)
    tile = np.pad(quarter, (0, side), "symmetric").astype(np.float32)
    return np.pad(tile, ((0, rows), (0, columns)), "wrap")[:rows, :columns]


def _colour_card(rng: Random, shape: Shape) -> np.ndarray:
    """Square patches in a grid, as on the card that is photographed beside a page."""
    x, y = pixel_grid(shape)
    side = rng.randint(10, 70)
    tones = 0.5 + 0.3 * field(rng, (shape[0] // side + 1, shape[1] // side + 1))
    patches = tones[(y // side).astype(int), (x // side).astype(int)]
    is_border = (x % side < side / 8) | (y % side < side / 8)
    return np.where(is_border, rng.choice((0, 1)), patches)


def _rulers(rng: Random, shape: Shape) -> np.ndarray:
    """Rows of ticks, of which every fifth is longer, each perhaps above a chequered bar."""
    x, y = pixel_grid(shape)
    tick_spacing = between(rng, 2.5, 12)
    tick_length = between(rng, 4, 20)
    y_in_ruler = y % (tick_length * rng.uniform(4, 9))
    tick_number = x // tick_spacing
    lengths = tick_length * np.where(tick_number % 5 == 0, 1.7, 1)
    ticks = (x % tick_spacing < max(tick_spacing / 4, 1)) & (y_in_ruler < lengths)

    is_in_bar = abs(y_in_ruler - 3 * tick_length) < tick_length * rng.choice((0, 0.5))
    is_dark_square = (tick_number // 5) % 2 == 1
    marks = ticks | (is_in_bar & is_dark_square)
    return ~marks if rng.random() < 0.3 else marks


def _woodcut(rng: Random, shape: Shape) -> np.ndarray:
    """Outlines, with trails of short strokes such as stand for leaves, fur and shadow."""
    ink = np.zeros(shape, np.uint8)
    for _ in range(rng.randint(3, 25)):
        size = between(rng, 3, 25)
        thickness = rng.randint(1, 2)
        x, y = _any_point(rng, shape)
        heading = rng.uniform(0, 6.28)  # of the trail, in radians
        usual_tilt = rng.uniform(0, 180)
        sweep = rng.choice((60, 180, 360))
        for _ in range(rng.randint(5, 40)):
            heading += rng.gauss(0, 0.5)
            x += int(size / 2 * np.cos(heading))
            y += int(size / 2 * np.sin(heading))
            axes = (int(size * rng.uniform(0.4, 1)), int(size * rng.uniform(0, 0.5)))
            tilt = usual_tilt + rng.gauss(0, 15)
            _draw_arc(ink, (x, y), axes, tilt, sweep=sweep, thickness=thickness)
    return np.maximum(ink / 255, _drawing(rng, shape))


def street(rng: Random, shape: Shape) -> np.ndarray:
    """The clutter of a street: walls, rows of windows, railings, poles and leaves."""
    tone = (rng.random() + 0.1 * field(rng, shape, 150)).astype(np.float32)
    for _ in range(rng.randint(4, 16)):
        _draw_panes(tone, rng)
        start = _any_point(rng, shape)
        end = _any_point(rng, shape)
        cv2.line(tone, start, end, color=rng.random(), thickness=round(between(rng, 1, 14)))
    is_foliage = fractal_noise(rng, shape, between(rng, 60, 200)) > rng.uniform(0.3, 2)
    foliage = rng.uniform(0.15, 0.5) + 0.2 * fractal_noise(rng, shape, between(rng, 3, 14))
    return np.clip(cv2.GaussianBlur(np.where(is_foliage, foliage, tone), (0, 0), 0.7), 0, 1)


def _draw_panes(tone: np.ndarray, rng: Random) -> None:
    """Draw sloping rows of equal panes: windows if they are wide, and railings if narrow."""
    x, y = _any_point(rng, tone.shape)
    left, top = x - 40, y - 40
    height = between(rng, 4, 90)
    slope = rng.gauss(0, 0.12)
    shade = rng.random()
    width = height * rng.choice((0.06, 0.15, rng.uniform(0.4, 1.5)))
    spacing = width + height * between(rng, 0.08, 1)
    pane = np.array([(0, 0), (width, width * slope), (width, height + width * slope), (0, height)])
    for row in range(rng.choice((1, 1, 2, 5))):
        for column in range(rng.randint(1, 20)):
            along = column * spacing
            corners = pane + (left + along, top + along * slope + row * height * 1.3)
            cv2.fillConvexPoly(tone, corners.astype(np.int32), shade + rng.gauss(0, 0.04))


# A kind that is listed more than once is drawn that much more often.
KINDS = (
    _photograph, street, _engraving, _marbling, _drawing, _woodcut, _woodcut, ornament, ornament,
    _colour_card, _rulers, staves, staves, staves,
)  # fmt: skip
