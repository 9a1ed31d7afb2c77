"""Finds side notes: small lines in a margin, which would otherwise be read into the sentences."""

import numpy as np

from scriptid.vision.boxes import Boxes

# All lengths are in heights of a line of the text.
TEXT_WIDTH = 14  # a line of the text is at least so long
NOTE_SHARE = 0.35  # of that line's length, at the most
WIDEST_GAP = 6
REACH = 8  # above and below a note, where no line of the text may enter its margin
SMALLER = 0.93  # than the text. Cells of a table and the numbers of a list have its size
FULL = 0.85  # of the longest line nearby: a line that its sentence goes on from
NOTE_PITCH = 1.6


def side_notes(boxes: Boxes) -> list[tuple[list[int], int]]:
    """Return the lines of each note, with the line of the text that it starts beside."""
    text = np.flatnonzero(boxes.width > TEXT_WIDTH * boxes.height)
    if len(text) < 3 or not len(boxes.gaps[0]):
        return []
    height = float(np.median(boxes.height[text]))
    short = np.flatnonzero(boxes.width < NOTE_SHARE * np.median(boxes.width[text]))
    if not len(short):
        return []
    # Each short line against each line of the text
    down = boxes.middle[text] - boxes.middle[short, None]
    gap = np.maximum(
        boxes.left[text] - boxes.right[short, None], boxes.left[short, None] - boxes.right[text]
    )
    is_near = abs(down) < REACH * height
    is_in_margin = ~(is_near & (gap < -height / 2)).any(axis=1)
    is_near &= gap < WIDEST_GAP * height
    is_in_margin &= (is_near & (abs(down) < 3 * height)).any(axis=1)
    hosts = text[np.where(is_near, abs(down), np.inf).argmin(axis=1)]
    longest = np.where(is_near, boxes.width[text], 0).max(axis=1)
    is_on_left = boxes.left[short] < boxes.left[hosts]
    # The line of the text that would be read just before each
    is_before = is_near & (down < np.where(is_on_left, -0.5, 0.5)[:, None] * height)
    before = np.where(is_before, down, -np.inf)
    is_full = boxes.width[text[before.argmax(axis=1)]] > FULL * longest
    interrupts = is_full & (before.max(axis=1) > -2.5 * height)

    notes = []
    for side in (is_on_left, ~is_on_left):
        own = is_in_margin & side
        is_small = own.any() and np.median(boxes.height[short[own]]) < SMALLER * height
        if is_small and interrupts[own].mean() >= 0.5:
            notes += _notes(boxes, short[own], hosts[own], height)
    return notes


def _notes(
    boxes: Boxes, lines: np.ndarray, hosts: np.ndarray, height: float
) -> list[tuple[list[int], int]]:
    notes: list[tuple[list[int], int]] = []
    for number in np.argsort(boxes.middle[lines], kind="stable"):
        line = int(lines[number])
        for note, _ in notes[::-1]:
            above = note[-1]
            is_under = (
                boxes.left[line] < boxes.right[above] and boxes.left[above] < boxes.right[line]
            )
            if is_under and boxes.middle[line] - boxes.middle[above] < NOTE_PITCH * height:
                note.append(line)
                break
        else:
            notes.append(([line], int(hosts[number])))
    return notes
