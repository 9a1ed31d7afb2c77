"""Windows that the detector may take for text, but that hold none."""

from random import Random

import cv2
import numpy as np

from scriptid.training.examples.cutting import WINDOW_SHAPE
from scriptid.training.examples.surfaces import LEAST_SCANNED_HEIGHT, Surfaces
from scriptid.training.synthesis import supports
from scriptid.training.synthesis.degradation import camera, press
from scriptid.training.synthesis.noise import between, field
from scriptid.training.synthesis.photographs import any_view
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.sampling import weighted_choice
from scriptid.vision.inputs import INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH

# The weight of each kind of window
KINDS = {
    "show-through": 5,
    "photograph": 4,
    "picture": 3,
    "border": 2.5,
    "staff": 1.5,
    "bars": 1,
    "bare leaf": 1,
    "paper": 0.7,
}


def nontext(surfaces: Surfaces, text: np.ndarray, rng: Random) -> np.ndarray:
    """Return a gray window. `text` is a window of ink, to show through or to make ornaments of."""
    weights = KINDS if surfaces.photographs else KINDS | {"photograph": 0}
    kind = weighted_choice(rng, weights)
    if kind == "show-through":
        mirror = rng.choice((np.flipud, np.fliplr, np.fliplr))
        return surfaces.faint(mirror(text) / np.float32(255), rng)
    if kind == "paper" and surfaces.papers:
        return rng.choice(surfaces.papers)
    if kind == "photograph":
        shape = (rng.choice((1, 3, 6)) * WINDOW_HEIGHT, 192)
        view = any_view(surfaces.photographs, rng, shape)
        top = rng.randint(0, len(view) - WINDOW_HEIGHT)
        brightness = view[top : top + WINDOW_HEIGHT, :WINDOW_WIDTH]
    elif kind in ("bare leaf", "paper"):
        support = rng.choice((supports.palm_leaf, supports.papyrus))
        brightness = support(np.zeros(WINDOW_SHAPE, np.float32), rng, INK_HEIGHT)
    else:
        brightness = supports.paper(_printed_shapes(kind, text, rng), rng, INK_HEIGHT)
    return camera(brightness, rng, INK_HEIGHT, least_height=LEAST_SCANNED_HEIGHT, bitonal_share=0.1)


def _printed_shapes(kind: str, text: np.ndarray, rng: Random) -> np.ndarray:
    """Return how much of each pixel is covered, from 0 to 1, by one of the printed kinds."""
    if kind == "border":
        return press(_border(text, rng), rng, INK_HEIGHT)
    if kind == "picture":
        zoom = between(rng, 0.5, 2.5)
        drawn = picture(rng, (int(WINDOW_HEIGHT / zoom), int(WINDOW_WIDTH / zoom)))
        ink = cv2.resize(drawn, (WINDOW_WIDTH, WINDOW_HEIGHT))
    elif kind == "staff":
        ink = _staff(rng)
    else:
        ink = _bars(rng)
    return ink / np.float32(255)


def _border(text: np.ndarray, rng: Random) -> np.ndarray:
    """Return the ink of a row of printer's ornaments, made from a scrap of `text` or of noise."""
    pattern = text
    if rng.random() < 0.6:
        noise = field(rng, WINDOW_SHAPE, rng.uniform(2.5, 7)) - rng.uniform(-0.2, 0.9)
        curls = abs(noise) < 0.3
        blobs = noise > 0
        pattern = (curls if rng.random() < 0.4 else blobs) * np.uint8(255)
    tile = pattern[:, 4 : 4 + rng.randint(4, 24)]
    if rng.random() < 0.6:
        upper_half = tile[: WINDOW_HEIGHT // 2]
        tile = np.vstack([upper_half, np.flipud(upper_half)])
    margin = rng.choice((0, 2, 2, rng.randint(0, 10)))  # blank rows above and below
    tile = np.hstack([tile, np.fliplr(tile)]) if rng.random() < 0.7 else np.flipud(tile)
    gap = rng.randint(0, 6)
    tile = np.pad(tile[margin : WINDOW_HEIGHT - margin], ((margin, margin), (0, gap)))
    return np.pad(tile, ((0, 0), (0, WINDOW_WIDTH)), "wrap")[:, :WINDOW_WIDTH]


def _staff(rng: Random) -> np.ndarray:
    """Return the ink of a stretch of music, or of a part of its staff."""
    rows, columns = 2 * WINDOW_HEIGHT, 2 * WINDOW_WIDTH  # drawn large, for smooth edges
    ink = np.zeros((rows, columns), np.uint8)
    space = between(rng, 6, 22)  # between the lines of the staff
    top = rows / 2 - space * rng.gauss(2, 0.7)
    thickness = rng.choice((1, 2, 2))
    for number in range(rng.choice((4, 5, 5, 5))):
        row = round(top + number * space)
        cv2.line(ink, (0, row), (columns, row), 255, thickness)
    _draw_notes(ink, rng, top=top, space=space, thickness=thickness)
    return cv2.resize(ink, (WINDOW_WIDTH, WINDOW_HEIGHT), interpolation=cv2.INTER_AREA)


def _draw_notes(ink: np.ndarray, rng: Random, *, top: float, space: float, thickness: int) -> None:
    """Fill a staff with notes. Its first line is at `top`, and its lines are `space` apart."""
    head_axes = (round(space * 0.65), round(space * 0.45))
    last_tip = None
    x = rng.uniform(0, 20)
    while x < ink.shape[1]:
        y = top + space * rng.randint(-2, 10) / 2
        stem_direction = rng.choice((-1, 1))
        head_thickness = rng.choice((cv2.FILLED, cv2.FILLED, cv2.FILLED, 2))
        cv2.ellipse(
            ink,
            (round(x), round(y)),
            head_axes,
            angle=-20,
            startAngle=0,
            endAngle=360,
            color=255,
            thickness=head_thickness,
        )
        stem_x = round(x - stem_direction * head_axes[0])
        tip = (stem_x, round(y + stem_direction * 3.3 * space))
        cv2.line(ink, (stem_x, round(y)), tip, 255, thickness)
        if last_tip and abs(last_tip[1] - tip[1]) < 2 * space and rng.random() < 0.7:  # a beam
            cv2.line(ink, last_tip, tip, 255, thickness=head_axes[1])
        elif rng.random() < 0.3:  # a character that stands for a clef, a rest or an accidental
            mark = rng.choice("#b&7$)4")
            origin = (round(x + space), round(y))
            cv2.putText(ink, mark, origin, cv2.FONT_HERSHEY_SIMPLEX, space / 10, 255, thickness=2)
        last_tip = tip
        x += space * rng.uniform(1.8, 5)


def _bars(rng: Random) -> np.ndarray:
    """Return the ink of the edges of leaves, a bar code, or a row of ticks or dots."""
    if rng.random() < 0.35:
        streaks = field(rng, WINDOW_SHAPE, grain=rng.uniform(1, 4), stretch=rng.uniform(15, 90))
        edges = np.clip((streaks - rng.uniform(0, 1.5)) * 2, 0, 1)
        return (edges * 255).astype(np.uint8)
    ink = np.zeros(WINDOW_SHAPE, np.uint8)
    if rng.random() < 0.5:
        is_bar = field(rng, (1, WINDOW_WIDTH), stretch=rng.uniform(1, 3.5)) > 0
        ink[2:-2] = 255 * is_bar
        return ink
    spacing = rng.randint(3, 14)
    top = rng.randint(0, 24)
    length = rng.randint(2, 16)
    width = 1 + spacing // 5
    for number, x in enumerate(range(0, WINDOW_WIDTH, spacing)):
        is_long = length > 5 and number % 5 == 0  # as on a ruler
        bottom = top + (2 * length if is_long else length)
        ink[top:bottom, x : x + width] = 255
    return ink
