"""Cut off the side notes that the detector took for the ends of the lines beside them.

A note may stand no farther from justified text than its words do from each other. What gives it
away is that the other lines all end at one edge, and that this one is blank just there.
"""

import numpy as np

from scriptid.vision.boxes import Boxes
from scriptid.vision.detection.gutters import SLACK, blank_stretch
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

LEAST_FLUSH = 4  # lines that end at one edge
NOTE_SHARE = 0.35  # of the text's width, at the most
NOTE_SIZE = 0.8  # of the text's height. The detector gave both the same
# These are in heights of a line.
REACH = 14  # above and below a line
TEXT_WIDTH = 14  # the least
SHORTEST_NOTE = 2.5
INDENT = 3  # the most by which lines of one column start apart
NARROWEST_SPACE = 0.4


def split_off_notes(page: Pyramid, lines: list[Line], boxes: Boxes) -> list[Line]:
    """Return the lines, with each note as a line of its own. `boxes` are theirs."""
    pieces = [[line] for line in lines]
    for is_right in (True, False):
        for number, overhang in _overhangs(boxes, is_right):
            line = lines[number]
            width = NARROWEST_SPACE * line.height
            start = line.length - overhang if is_right else overhang - width
            space = blank_stretch(page, line, start, start + width)
            if space and space[1] - space[0] > width:
                first, second = line.between(0, space[0]), line.between(space[1], line.length)
                text, note = (first, second) if is_right else (second, first)
                pieces[number] = [text, Line(note.centerline, NOTE_SIZE * note.height)]
    return [piece for own in pieces for piece in own]


def _overhangs(boxes: Boxes, is_right: bool) -> list[tuple[int, float]]:
    """Return each line that runs past an edge which most lines near it keep to, and by how far."""
    # On the left side, x is mirrored, so that `ends` always lie beyond `starts`.
    starts, ends = (boxes.left, boxes.right) if is_right else (-boxes.right, -boxes.left)
    long = np.flatnonzero(boxes.width > TEXT_WIDTH * boxes.height)
    if len(long) <= LEAST_FLUSH:
        return []
    edges = (boxes.right if is_right else boxes.left)[long]
    flush, crossing = boxes.touching(edges, edges, boxes.middle[long], REACH * boxes.height[long])
    flush = long[flush]
    overhangs = ends[crossing] - ends[flush]
    is_note = overhangs > SHORTEST_NOTE * boxes.height[flush]
    is_note &= overhangs < NOTE_SHARE * boxes.width[flush]
    is_note &= abs(starts[crossing] - starts[flush]) < INDENT * boxes.height[flush]
    flush, crossing, overhangs = flush[is_note], crossing[is_note], overhangs[is_note]
    crossings = np.bincount(flush)  # how many lines run past each line's end
    found = []
    for line in np.flatnonzero(np.bincount(crossing) >= LEAST_FLUSH).tolist():
        own = crossing == line
        overhang = float(np.median(overhangs[own]))
        at_edge = flush[own & (abs(overhangs - overhang) < SLACK * boxes.height[line])]
        if len(at_edge) >= LEAST_FLUSH and len(at_edge) > np.median(crossings[at_edge]):
            found.append((line, overhang))
    return found
