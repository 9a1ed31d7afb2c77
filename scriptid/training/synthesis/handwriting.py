"""Redraw type as handwriting: thin it to strokes, bend them, and trace them with a pen."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from scriptid.methods import ribbons
from scriptid.training.synthesis.noise import field, grid, warp

HEADLINED = {"Deva", "Beng", "Guru"}
BROAD = {
    "Latn",
    "Latf",
    "Hebr",
    "Ethi",
    "Deva",
    "Syrc",
    "Arab",
    "Grek",
}  # open enough for the widest nib
TAPERED = {"Aran", "Hans", "Hant", "Jpan", "Tibt"}
FORMAL_SHARE = 0.38
CURSIVE = {"Latn", "Cyrl", "Armn", "Grek", "Geor", "Latf"}


def thin(ink: np.ndarray) -> np.ndarray:
    """Return the centre lines of gray strokes, as ones, at their full length."""
    return ribbons.thin((ink > 70).astype(np.uint8), fewest_neighbours=3, passes=6)


@dataclass(frozen=True)
class Hand:
    """One writer's habits."""

    slant: float
    shake: float
    nib: np.ndarray | None  # None keeps the font's own strokes
    drops_headline: bool
    joins: bool
    spacing: float  # pixels added between letters

    @classmethod
    def of(cls, rng: Random, script: str, stylus: bool = False) -> "Hand":
        """Return a running hand or a scribe's even book hand. A `stylus` draws plain lines."""
        nib, is_formal = np.zeros((7, 7), np.uint8), not stylus and rng.random() < FORMAL_SHARE
        if not stylus and rng.random() < (0.65 if is_formal else 0.2):  # a broad pen, at any angle
            axes = rng.choice(((1, 0), (2, 0), (2, 1), (2, 1)) + ((3, 1),) * 2 * (script in BROAD))
            cv2.ellipse(nib, (3, 3), axes, rng.uniform(0, 180), 0, 360, 1, -1)
        else:
            side = rng.choice((2, 3, 3, 4) if is_formal else (1, 1, 2, 2, 2, 2, 3, 3))
            nib[2 : 2 + side, 2 : 2 + side] = 1
        # A brush, and Nastaliq's pen, swell and taper as no nib here does.
        own_strokes = 0 if stylus else 0.5 if script in TAPERED else 0.15
        has_nib = rng.random() >= own_strokes
        leans = rng.choice((0.2, 0.5)) if script in CURSIVE and not is_formal else 0.04
        return cls(
            slant=rng.gauss(leans, 0.1 if is_formal else 0.2),
            shake=rng.uniform(0.3 if has_nib else 0.55, 0.85) if is_formal else rng.uniform(0.6, 2),
            nib=nib if has_nib else None,
            drops_headline=script in HEADLINED and rng.random() < 0.3,
            joins=script in CURSIVE and rng.random() < (0.2 if is_formal else 0.55),
            spacing=rng.uniform(-2.5, 2 if is_formal else rng.choice((4, 5, 6, 16))),
        )

    def write(self, ink: np.ndarray, rng: Random) -> tuple[np.ndarray, int]:
        """Return a word rewritten, and how far its top has moved."""
        margin = 10 + int(abs(self.slant) * len(ink) / 2)
        ink = cv2.copyMakeBorder(ink, 10, 10, margin, margin, cv2.BORDER_CONSTANT)
        if self.nib is not None:
            strokes = thin(ink)
            if self.drops_headline:
                row = int(strokes.sum(axis=1).argmax())
                strokes[row - 1 : row + 2, field(rng, (1, ink.shape[1]), 1, 9)[0] > -0.2] = 0
            ink = cv2.dilate(self._scatter(strokes, rng) * 255, self.nib)
        _, y = grid(ink.shape)
        dx, dy = (
            self.shake * (1.8 * field(rng, ink.shape, 22) + 0.45 * field(rng, ink.shape, 10))
            for _ in "xy"
        )
        dx += np.float32(self.slant + rng.gauss(0, 0.06)) * (y - len(ink) / 2)
        ink = warp(ink, dx, dy)
        x, top, width, height = cv2.boundingRect(ink)
        return ink[top : top + height, x : x + width], top - 10 + round(rng.gauss(0, 1.2))

    def _scatter(self, strokes: np.ndarray, rng: Random) -> np.ndarray:
        """Give each letter a size, tilt and place of its own, and perhaps join it to the last."""
        count, labels, stats, middles = cv2.connectedComponentsWithStats(strokes)
        rows, columns = strokes.shape
        out = np.zeros((rows, columns + 20 * count), np.uint8)
        shift, reached, exit_point = 0.0, 0, None
        for number in np.argsort(stats[1:, 0]) + 1:
            left, _, width, _, area = stats[number]
            if reached and left + width / 2 > reached:
                shift += self.spacing + rng.gauss(0, 1)
            reached = max(reached, left + width)
            y, x = np.nonzero(labels[:, left : left + width] == number)
            points = np.stack([x + left, y], 1) - middles[number]
            change = np.reshape([rng.gauss(0, 0.08 * self.shake) for _ in range(4)], (2, 2))
            change[0] *= min(1, 25 / width)  # a long, joined word would swing out of its line
            place = middles[number] + (shift, rng.gauss(0, self.shake))
            points = np.rint(points + points @ change + place).astype(int)
            points = np.clip(points, 0, (out.shape[1] - 1, rows - 1))
            out[points[:, 1], points[:, 0]] = 1
            if self.joins and area > 20:
                if exit_point and rng.random() < 0.8:
                    cv2.line(out, exit_point, points[points[:, 0].argmin()].tolist(), 1)
                exit_point = points[(points @ (2, 1)).argmax()].tolist()
        return cv2.morphologyEx(out, cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
