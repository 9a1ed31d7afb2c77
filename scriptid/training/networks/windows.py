"""The classifier's examples: a bank of clean lines, and worn windows cut from them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, SCRIPTS, UNKNOWN
from scriptid.training.synthesis import degradation as wear
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.noise import between, field, grid
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.texts import HAN
from scriptid.training.synthesis.typeset import LINE_HEIGHT, SetLine, Setter, paste, scaled
from scriptid.vision.inputs import (
    FRAME_WIDTH,
    FRAMES,
    INK_HEIGHT,
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
    Orientation,
)

CLASSES = (*SCRIPTS, NO_SCRIPT, UNKNOWN, NO_TEXT)
IGNORE = -100
# Scripts with many styles or a close relative get more lines, and those with few fonts fewer.
WEIGHTS = {"Latn": 4.2, "Cyrl": 5, "Grek": 2, "Arab": 1.6, "Hebr": 1.8, "Armn": 2, "Thai": 1.8}
WEIGHTS |= {"Deva": 3, "Guru": 2, "Knda": 4, "Telu": 2.8, "Hans": 4.5, "Hant": 4.5, "Jpan": 1.8}
WEIGHTS |= dict.fromkeys(("Latf", "Beng", "Taml", "Mlym"), 1.3)
WEIGHTS |= dict.fromkeys(("Olck", "Mtei", "Cher", "Cans", "Thaa", "Mong", "Java", "Bali"), 0.45)
WEIGHTS |= {"Copt": 0.6, UNKNOWN: 2.2}
HANDWRITTEN_SHARE = 0.42
# Most characters are the same in both forms of Chinese, and from those nothing is learnt.
TELLING_SHARE = 0.65
LINES_PER_SETTER = 6
LINE_WIDTH = 9 * LINE_HEIGHT
SHAPE = (WINDOW_HEIGHT, WINDOW_WIDTH)


def set_lines(case: FontSet, count: int, rng: Random) -> Iterator[SetLine]:
    """Yield about `count` clean lines, in all the scripts of `case`."""
    scripts = [*case.scripts, UNKNOWN] if case.strangers else case.scripts
    weights = [WEIGHTS.get(script, 1) for script in scripts]
    hosts = [script for script in case.scripts if script != "Mong"]
    for script in rng.choices(scripts, weights, k=count // LINES_PER_SETTER):
        # Much handwriting among the strangers would make all handwriting look strange.
        by_hand = rng.random() < HANDWRITTEN_SHARE / (3 if script == UNKNOWN else 1)
        script = rng.choice(case.strangers) if script == UNKNOWN else script
        column = script in HAN and rng.random() < 0.4
        setter = Setter(case, script, rng, by_hand, column)
        if script in ("Hans", "Hant") and rng.random() < TELLING_SHARE:
            setter.keep_to_telling_characters()
        guest = None
        if not setter.column and not setter.hand and rng.random() < 0.3:
            other = "Latn" if script != "Latn" and rng.random() < 0.7 else rng.choice(hosts)
            related = {script, other} <= {*HAN} or {script, other} <= {"Arab", "Aran"}
            guest = None if related else setter.guest(case, other)
        digits = 0.9 if rng.random() < 0.025 and not setter.column else 0.04 * (not setter.column)
        for _ in range(LINES_PER_SETTER):
            yield setter.line(LINE_WIDTH, guest, digits=digits)


def scanned_lines(folder: Path) -> Iterator[SetLine]:
    """Yield the ink of real lines, kept as `SCRIPT/SOURCE/*.jpg` beside a `sources.jsonl`.

    Their paper is taken away, or the network would learn it as a sign of their script.
    """
    for source in map(json.loads, (folder / "sources.jsonl").read_text("utf-8").splitlines()):
        script, by_hand = source["script"], source["kind"] == "handwritten"
        for file in sorted((folder / script / source["source"]).glob("*.jpg")):
            gray = np.asarray(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE))
            gray = scaled(gray, *[1.25 * LINE_HEIGHT / len(gray)] * 2)
            depth = cv2.morphologyEx(gray, cv2.MORPH_BLACKHAT, np.ones((15, 15), np.uint8))
            level = cv2.threshold(depth, 0, 255, cv2.THRESH_OTSU)[0] + 1
            ink = (np.clip((depth / level - 0.45) / 1.2, 0, 1) * 255).astype(np.uint8)
            margin, spans = round(len(ink) * 0.07), ((0, ink.shape[1], script),)
            yield SetLine(ink, margin, len(ink) - margin, spans, script, by_hand, False)


def example(lines: Sequence[SetLine], rng: Random) -> tuple[np.ndarray, list[int], int, int, int]:
    """Return a window, each frame's class, the class of them all, its pose and its hand.

    A label that does not apply is `IGNORE`.
    """
    if rng.random() < 0.03:
        return _no_text(lines, rng), [CLASSES.index(NO_TEXT)] * FRAMES, IGNORE, IGNORE, IGNORE
    line = rng.choice(lines)
    ink, labels = _cut(line, rng)
    pose = Orientation.COLUMN if line.column else Orientation.UPRIGHT
    written = set(labels) - {NO_TEXT, NO_SCRIPT}
    frames = [CLASSES.index(label) for label in labels]
    whole = CLASSES.index(min(written)) if len(written) == 1 else IGNORE
    if rng.random() < 0.14:  # the script is read only once a line is the right way up
        ink, pose = cv2.flip(ink, -1), Orientation((pose + 2) % 4)
        frames, whole = [IGNORE] * FRAMES, IGNORE
    back = np.roll(ink[:, ::-1], rng.randrange(WINDOW_HEIGHT), 0) if rng.random() < 0.2 else None
    cover = wear.press(ink, rng, INK_HEIGHT)
    if rng.random() < (0.2 if line.handwritten or line.column else 0.04):
        row = rng.choice((1, 29, rng.randint(17, 30)))
        cover[row : row + rng.randint(1, 2)] += rng.uniform(0.15, 1)
    light = wear.paper(np.minimum(cover, 1), rng, INK_HEIGHT, back)
    window = wear.camera(light, rng, INK_HEIGHT, lowest=11)
    known = line.script != UNKNOWN and bool(written)
    return window, frames, whole, pose if known else IGNORE, line.handwritten if written else IGNORE


def _cut(line: SetLine, rng: Random) -> tuple[np.ndarray, list[str]]:
    """Return a window's ink, placed as loosely as the detector finds lines, and its labels."""
    ink, spans, height = line.ink, line.spans, line.bottom - line.top
    if rng.random() < (0.25 if line.handwritten else 0.15):  # a line of one word
        left, right, script = rng.choice(spans)
        ink, spans = ink[:, left:right], ((0, right - left, script),)
    loose = 0.17 if line.handwritten else 0.11
    step = max(height, 0.7 * LINE_HEIGHT) / INK_HEIGHT * np.exp(rng.gauss(-loose / 5, loose))
    stride = step * np.exp(rng.gauss(0, 1.5 * loose))
    spare = ink.shape[1] - WINDOW_WIDTH * stride
    start = rng.uniform(-8, max(spare, 0) + 8 * (spare > 0))
    sheet = np.zeros((len(ink) + 2 * LINE_HEIGHT, ink.shape[1]), np.uint8)
    sheet[LINE_HEIGHT:-LINE_HEIGHT] = ink
    if rng.random() < 0.6:  # its neighbours reach in
        pitch = round(height * rng.uniform(0.75 if line.handwritten else 0.88, 1.25))
        for shift in (-pitch, pitch):
            paste(sheet, np.roll(ink, rng.randrange(400), 1), 0, LINE_HEIGHT + shift)
    x, y = grid(SHAPE)
    y = y - WINDOW_HEIGHT / 2 + rng.gauss(0, 13 * loose)
    leans = 0.4 if line.script == "Armn" else 0.12  # Armenian's usual type is slanted
    slant = rng.gauss(0, 0.04) + (rng.uniform(0.1, 0.4) if rng.random() < leans else 0)
    bend = rng.uniform(0.1, 0.9) if line.handwritten else rng.choice((0.1, 0.3, 0.6))
    grain = rng.uniform(8, 18)
    from_x = start + stride * (x + slant * y + bend * field(rng, SHAPE, grain))
    tilt = rng.gauss(0, loose / 9) * (x - WINDOW_WIDTH / 2)
    from_y = step * (y + tilt + bend * field(rng, SHAPE, grain))
    from_y += LINE_HEIGHT + (line.top + line.bottom) / 2
    soft = cv2.GaussianBlur(sheet, (3, 3), 0.4 * step)
    window = cv2.remap(soft, from_x.astype(np.float32), from_y.astype(np.float32), cv2.INTER_LINEAR)
    labels = []
    for middle in start + stride * FRAME_WIDTH * (np.arange(FRAMES) + 0.5):
        gap, script = min((max(left - middle, middle - right), s) for left, right, s in spans)
        inside = spans[0][0] < middle < spans[-1][1]
        labels.append(script if gap < stride * 4 or inside else NO_TEXT)
    return cv2.convertScaleAbs(window, alpha=255 / max(window.max(), 100)), labels


def _no_text(lines: Sequence[SetLine], rng: Random) -> np.ndarray:
    """A scrap of a picture, a row of ornaments, or text that shows through from the other side."""
    if rng.random() < 0.2:
        scrap = _cut(rng.choice(lines), rng)[0][::-1, 4 : 4 + rng.randint(8, 30)]
        row = np.pad(scrap, ((0, 0), (0, WINDOW_WIDTH - scrap.shape[1])), "wrap")
        light = wear.paper(wear.press(row, rng, INK_HEIGHT), rng, INK_HEIGHT, None)
    elif rng.random() < 0.3:
        back = _cut(rng.choice(lines), rng)[0][:, ::-1]
        light = wear.paper(np.zeros(SHAPE, np.float32), rng, 1.5 * INK_HEIGHT, back)
    else:
        zoom = between(rng, 1, 2.5)
        art = picture(rng, (int(WINDOW_HEIGHT / zoom), int(WINDOW_WIDTH / zoom)))
        light = wear.paper(cv2.resize(art, SHAPE[::-1]) / np.float32(255), rng, INK_HEIGHT, None)
    return wear.camera(light, rng, INK_HEIGHT, lowest=11)
