"""Made-up sheet music, as an example of what is not text."""

from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.noise import between

# Pixels between the lines of a staff. Music is drawn at this size and then scaled, so that staves
# of any size are smooth.
STAFF_SPACE = 10
STEM_LENGTH = 35
FIRST_NOTE_X = 80


def staves(rng: Random, shape: tuple[int, ...]) -> np.ndarray:
    """Return a page of music, from 0 for paper to 1 for ink."""
    rows, columns = shape
    scale = between(rng, 0.25, 1.6)
    ink = np.zeros((int(rows / scale) + 1, int(columns / scale) + 1), np.uint8)
    width = ink.shape[1]
    thickness = rng.randint(1, 2)
    is_mensural = rng.random() < 0.3  # early notation, whose stems rise from the heads' middles
    staff_tone = rng.choice((255, 255, 90))
    for top in range(3 * STAFF_SPACE, len(ink), STAFF_SPACE * rng.randint(8, 14)):
        for y in range(top, top + 5 * STAFF_SPACE, STAFF_SPACE):
            cv2.line(ink, (0, y), (width, y), staff_tone, thickness)
        _draw_clef_and_key(ink, rng, top)
        x = FIRST_NOTE_X
        while x < width:
            end = _draw_notes(ink, rng, x, top, is_mensural)
            if rng.random() < 0.3:  # a bar line
                cv2.line(ink, (end, top), (end, top + 4 * STAFF_SPACE), 255, thickness=2)
            x = end + STAFF_SPACE
    return cv2.resize(ink, (columns, rows), interpolation=cv2.INTER_AREA) / 255


def _draw_clef_and_key(ink: np.ndarray, rng: Random, top: int) -> None:
    """Draw a few open curves, of which the first two may be as tall as a clef."""
    for number in range(rng.randint(2, 6)):
        axes = (rng.randint(3, 9), rng.randint(6, 30 if number < 2 else 14))
        centre = (12 + 9 * number, top + rng.randint(5, 35))
        cv2.ellipse(ink, centre, axes, angle=10, startAngle=0, endAngle=300, color=255, thickness=3)


def _draw_notes(ink: np.ndarray, rng: Random, left: int, top: int, is_mensural: bool) -> int:
    """Draw a few notes, perhaps under a beam or a slur, and return the x at which they end."""
    count = rng.randint(1, 4)
    spacing = rng.randint(14, 45)
    stem_direction = rng.choice((-1, 1))
    is_hollow = rng.random() < (0.7 if is_mensural else 0.15)
    head_axes = (6, 6) if is_mensural else (7, 5)
    head_tilt = 45 if is_mensural else -20
    head_thickness = 2 if is_hollow else cv2.FILLED
    stem_tips = []
    for number in range(count):
        x = left + number * spacing
        y = top + rng.randint(-2, 10) * STAFF_SPACE // 2
        cv2.ellipse(ink, (x, y), head_axes, head_tilt, 0, 360, 255, head_thickness)
        stem_x = x if is_mensural else x - 6 * stem_direction
        stem_tips.append((stem_x, y + STEM_LENGTH * stem_direction))
        cv2.line(ink, (stem_x, y), stem_tips[-1], 255, thickness=2)
    if not is_hollow and rng.random() < 0.7:  # a beam, or a single note's flag
        first_x, first_y = stem_tips[0]
        beam_end = stem_tips[-1] if count > 1 else (first_x + 9, first_y)
        cv2.line(ink, stem_tips[0], beam_end, 255, thickness=5)
    if rng.random() < 0.2:  # a slur
        centre = (left + spacing, top - STAFF_SPACE)
        axes = (spacing, STAFF_SPACE)
        cv2.ellipse(
            ink, centre, axes, angle=0, startAngle=180, endAngle=360, color=255, thickness=2
        )
    return left + count * spacing
