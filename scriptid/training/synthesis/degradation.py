"""Turn clean ink into a scan: the press, the paper, the years and the camera."""

from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.noise import between, clouds, field, grid


def press(ink: np.ndarray, rng: Random, height: float) -> np.ndarray:
    """Return coverage from 0 to 1 of lines `height` pixels high, starved, swollen or ragged."""
    cover = ink.astype(np.float32) * np.float32(1 / 255)
    if rng.random() < 0.3 or height < 11:
        return cover ** np.float32(rng.uniform(0.6, 1.1))
    soft = cv2.GaussianBlur(cover, (0, 0), max(0.4, height * rng.uniform(0.012, 0.03)))
    stroke = float((soft * cover).sum() / (cover.sum() + 1))  # so that hairlines survive
    ragged = rng.uniform(0, 0.4) * field(rng, ink.shape, max(1, height * rng.uniform(0.03, 0.1)))
    uneven = rng.uniform(0, 0.15) * field(rng, ink.shape, max(height, 16))
    level = stroke * rng.uniform(0.3, 0.8)
    edge = (soft * (1 + ragged + uneven) / (level + 0.01) - 1) * rng.uniform(0.6, 2)
    return np.clip(edge + 0.6, 0, 1)


def letterpress(ink: np.ndarray, rng: Random) -> np.ndarray:
    """Return a window as old type prints it: letters off their line, blotted or broken."""
    shape, (x, y) = ink.shape, grid(ink.shape)
    inked = ink[shape[0] // 4 : -shape[0] // 4].max(axis=0) > 90
    letters = np.cumsum(np.diff(inked, prepend=False) & ~inked)
    drops = rng.uniform(0.2, 1.1) * field(rng, (1, shape[1]))[0, letters]
    rough = (rng.uniform(0.1, 0.55) * field(rng, shape, rng.uniform(2, 5)) for _ in "xy")
    ink = cv2.remap(ink, x + next(rough), y + drops + next(rough), cv2.INTER_LINEAR)
    heavy = cv2.dilate(ink, np.ones((2, rng.randint(2, 3)), np.uint8))
    inking = np.clip(rng.uniform(-0.5, 1) + 0.6 * field(rng, shape, rng.uniform(5, 20)), 0, 1)
    flaws = field(rng, shape, rng.uniform(1.5, 3)) < rng.uniform(1.2, 3.5)
    return ((ink + inking * (heavy - ink)) * flaws).astype(np.uint8)


def paper(cover: np.ndarray, rng: Random, height: float, back: np.ndarray | None) -> np.ndarray:
    """Return brightness from 0 to 1. `back` is the ink that shows through from the other side."""
    shape = cover.shape
    contrast = rng.uniform(0.65, 1) if rng.random() < 0.72 else rng.uniform(0.22, 0.65)
    dark = cover * np.float32(contrast)
    if rng.random() < 0.35:  # ink that has faded unevenly
        dark *= np.clip(
            0.9 + 0.18 * field(rng, shape, max(4, height * rng.uniform(0.3, 3))), 0.3, 1
        )
    if back is not None:
        ghost = cv2.GaussianBlur(back.astype(np.float32), (0, 0), max(0.6, height * 0.04))
        strength = 0.3 * contrast if cover.any() else 0.14
        dark = np.maximum(dark, ghost * np.float32(rng.uniform(0.2, 1) * strength / 255))
    light = 1 - dark
    if rng.random() < 0.5:  # fibres: long ones in a palm leaf
        fibres = field(rng, shape, rng.uniform(1, 3), rng.choice((1, 1, 12)))
        light *= 1 + contrast * between(rng, 0.015, 0.1) * fibres
    if rng.random() < 0.35:
        stains = clouds(rng, shape, max(height, 10) * rng.uniform(1.5, 12)) - rng.uniform(0, 1.6)
        light *= 1 - rng.uniform(0.05, 0.35) * np.clip(stains * between(rng, 0.5, 8), 0, 1)
    if rng.random() < 0.2:
        light[field(rng, shape, rng.uniform(1, 3)) > rng.uniform(2.2, 3.2)] = 1 - contrast
    return light * np.float32(rng.choice((1, rng.uniform(0.75, 1), rng.uniform(0.45, 1))))


def signboard(ink: np.ndarray, rng: Random, ground: np.ndarray | None) -> np.ndarray:
    """Return the brightness of painted or raised letters, darker or lighter than their ground."""
    cover, shape = ink * np.float32(1 / 255), ink.shape
    if rng.random() < 0.5:
        bold = cv2.dilate(cover, np.ones((rng.randint(1, 2), rng.randint(2, 3)), np.uint8))
        cover += (bold - cover) * np.float32(rng.uniform(0.3, 1))
    contrast = rng.uniform(0.18, 0.9)
    back = rng.uniform(contrast, 1)
    light = back + between(rng, 0.01, 0.2) * contrast * clouds(rng, shape, between(rng, 4, 60))
    if ground is not None:
        light += (ground - ground.mean()) * contrast * rng.uniform(0.3, 1)
    if rng.random() < 0.35:  # an outline, or a shadow
        rim = cv2.dilate(cover, np.ones((3, 3), np.uint8), iterations=rng.randint(0, 2))
        rim = np.roll(rim, (rng.randint(-1, 2), rng.randint(-2, 2)), (0, 1))
        light += (back + contrast * rng.uniform(-0.4, 0.6) - light) * rim
    light += (back - contrast * (1 + 0.15 * field(rng, shape, 25)) - light) * cover
    if rng.random() < 0.15:  # a frame, a wire or a joint
        ends = [(rng.choice((0, rng.randrange(n))), rng.randrange(m)) for m, n in (shape, shape)]
        cv2.line(
            light, ends[0], (shape[1] - ends[1][0], ends[1][1]), rng.random(), rng.randint(1, 2)
        )
    light = np.clip(1 - light if rng.random() < 0.5 else light, 0, 1)
    return light * np.clip(1 + rng.uniform(0, 0.2) * field(rng, shape, 40), 0.4, 1)


def camera(
    light: np.ndarray, rng: Random, height: float, lowest: float, bitonal: float = 0
) -> np.ndarray:
    """Return gray pixels. The text may be scanned as small as `lowest` pixels, and enlarged.

    `bitonal` is the probability that the scan is black and white.
    """
    rows, columns = light.shape
    if rng.random() < 0.3:
        light = cv2.GaussianBlur(light, (0, 0), max(0.35, height * rng.uniform(0.01, 0.04)))
    elif rng.random() < 0.12:  # a camera out of focus, or one that moved
        across, down = (max(0.35, height * rng.uniform(0.02, 0.075)) for _ in "xy")
        light = cv2.GaussianBlur(light, (0, 0), across, None, down)
    shrink = min(1, between(rng, lowest, 2.5 * lowest) / height) if rng.random() < 0.4 else 1
    if shrink < 1:
        size = max(round(columns * shrink), 2), max(round(rows * shrink), 2)
        light = cv2.resize(light, size, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.4:
        light = light + between(rng, 0.004, 0.03) * field(rng, light.shape)
    gray = cv2.convertScaleAbs(np.maximum(light, 0), alpha=255)
    if bitonal and rng.random() < bitonal:
        level = cv2.threshold(gray, 0, 255, cv2.THRESH_OTSU)[0] + gray.std() * rng.gauss(0.1, 0.25)
        gray = cv2.threshold(gray, level, 255, cv2.THRESH_BINARY)[1]
    elif rng.random() < 0.25:
        quality = (cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 80))
        gray = np.asarray(cv2.imdecode(cv2.imencode(".jpg", gray, quality)[1], 0))
    gray = cv2.resize(gray, (columns, rows))
    return 255 - gray if rng.random() < 0.04 else gray
