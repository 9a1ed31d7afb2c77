"""Windows that the detector may take for text, and that are none."""

from random import Random

import cv2
import numpy as np

from scriptid.training.examples.cutting import SHAPE
from scriptid.training.examples.surfaces import SMALLEST, Surfaces
from scriptid.training.synthesis import supports
from scriptid.training.synthesis.degradation import camera, press
from scriptid.training.synthesis.noise import between, field
from scriptid.training.synthesis.photographs import any_view
from scriptid.training.synthesis.pictures import picture
from scriptid.vision.inputs import INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH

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
    weights = KINDS | {"photograph": 0} if not surfaces.photographs else KINDS
    kind = rng.choices([*weights], [*weights.values()])[0]
    if kind == "show-through":
        return surfaces.faint(cv2.flip(text, rng.choice((0, 1, 1))) / np.float32(255), rng)
    if kind == "paper" and surfaces.papers:
        return rng.choice(surfaces.papers)
    if kind == "photograph":
        shape = (rng.choice((1, 3, 6)) * WINDOW_HEIGHT, 192)
        view = any_view(surfaces.photographs, rng, shape)
        top = rng.randint(0, len(view) - WINDOW_HEIGHT)
        light = view[top : top + WINDOW_HEIGHT, :WINDOW_WIDTH]
    elif kind in ("bare leaf", "paper"):
        support = rng.choice((supports.palm_leaf, supports.papyrus))
        light = support(np.zeros(SHAPE, np.float32), rng, INK_HEIGHT)
    else:
        light = supports.paper(_ink_of(kind, text, rng), rng, INK_HEIGHT, None)
    return camera(light, rng, INK_HEIGHT, least_height=SMALLEST, bitonal_share=0.1)


def _ink_of(kind: str, text: np.ndarray, rng: Random) -> np.ndarray:
    """Return coverage from 0 to 1."""
    if kind == "border":
        return press(border(text, rng), rng, INK_HEIGHT)
    if kind == "picture":
        zoom = between(rng, 0.5, 2.5)
        drawn = picture(rng, (int(WINDOW_HEIGHT / zoom), int(WINDOW_WIDTH / zoom)))
        return cv2.resize(drawn, SHAPE[::-1]) / np.float32(255)
    return (staff if kind == "staff" else bars)(rng) / np.float32(255)


def border(scrap: np.ndarray, rng: Random) -> np.ndarray:
    """Return the ink of a printer's ornament, repeated: a scrap of text or noise, mirrored."""
    if rng.random() < 0.6:
        blobs = field(rng, SHAPE, rng.uniform(2.5, 7)) - rng.uniform(-0.2, 0.9)
        curls = abs(blobs) < 0.3 if rng.random() < 0.4 else blobs > 0
        scrap = curls * np.uint8(255)
    tile = scrap[:, 4 : 4 + rng.randint(4, 24)]
    if rng.random() < 0.6:
        tile = np.vstack([tile[:16], tile[15::-1]])
    margin = rng.choice((0, 2, 2, rng.randint(0, 10)))
    tile = np.hstack([tile, tile[:, ::-1]] if rng.random() < 0.7 else [tile[::-1]])
    tile = np.pad(tile[margin : WINDOW_HEIGHT - margin], ((margin, margin), (0, rng.randint(0, 6))))
    return np.pad(tile, ((0, 0), (0, WINDOW_WIDTH)), "wrap")[:, :WINDOW_WIDTH]


def staff(rng: Random) -> np.ndarray:
    """Return the ink of a stretch of music, or of a part of its staff."""
    ink, step = np.zeros((2 * WINDOW_HEIGHT, 2 * WINDOW_WIDTH), np.uint8), between(rng, 6, 22)
    top, pen = WINDOW_HEIGHT - step * rng.gauss(2, 0.7), rng.choice((1, 2, 2))
    for number in range(rng.choice((4, 5, 5, 5))):
        row = round(top + number * step)
        cv2.line(ink, (0, row), (2 * WINDOW_WIDTH, row), 255, pen)
    x, last, head = rng.uniform(0, 20), None, (round(step * 0.65), round(step * 0.45))
    while x < 2 * WINDOW_WIDTH:
        y, way = top + step * rng.randint(-2, 10) / 2, rng.choice((-1, 1))
        cv2.ellipse(ink, (round(x), round(y)), head, -20, 0, 360, 255, rng.choice((-1, -1, -1, 2)))
        foot = round(x - way * head[0]), round(y)
        tip = foot[0], round(y + way * 3.3 * step)
        cv2.line(ink, foot, tip, 255, pen)
        if last and abs(last[1] - tip[1]) < 2 * step and rng.random() < 0.7:
            cv2.line(ink, last, tip, 255, head[1])
        elif rng.random() < 0.3:  # stands for a clef, a rest or an accidental
            mark = rng.choice("#b&7$)4")
            cv2.putText(ink, mark, (round(x + step), round(y)), 0, step / 10, 255, 2)
        x, last = x + step * rng.uniform(1.8, 5), tip
    return cv2.resize(ink, SHAPE[::-1], interpolation=cv2.INTER_AREA)


def bars(rng: Random) -> np.ndarray:
    """Return the ink of a bar code, a ruler's ticks, a leader, or the edges of leaves."""
    ink = np.zeros(SHAPE, np.uint8)
    if rng.random() < 0.35:
        rows = field(rng, SHAPE, rng.uniform(1, 4), rng.uniform(15, 90)) - rng.uniform(0, 1.5)
        return (np.clip(rows * 2, 0, 1) * 255).astype(np.uint8)
    if rng.random() < 0.5:
        ink[2:-2] = 255 * (field(rng, (1, WINDOW_WIDTH), 1, rng.uniform(1, 3.5)) > 0)
        return ink
    pitch, top, depth = rng.randint(3, 14), rng.randint(0, 24), rng.randint(2, 16)
    for number, x in enumerate(range(0, WINDOW_WIDTH, pitch)):
        is_long = depth > 5 and number % 5 == 0
        ink[top : top + depth * (1 + is_long), x : x + 1 + pitch // 5] = 255
    return ink
