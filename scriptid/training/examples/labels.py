"""What the classifier is taught of each window."""

from typing import NamedTuple

import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, SCRIPTS, UNKNOWN
from scriptid.vision.inputs import FRAMES

CLASSES = (*SCRIPTS, NO_SCRIPT, UNKNOWN, NO_TEXT)
ILLEGIBLE = "illegible"  # writing, in no script in particular
ANY_LATIN = "Latin or Fraktur"
# Labels that spread their probability evenly over several classes
SOFT_LABELS = {
    "Hani": ("Hans", "Hant"),
    ANY_LATIN: ("Latn", "Latf"),
    ILLEGIBLE: (*SCRIPTS, UNKNOWN),
}
LABELS = {name: number for number, name in enumerate((*CLASSES, *SOFT_LABELS))}
IGNORE = -100  # a label that does not apply

# As a side task, the classifier names the letters that are nearest to each frame. A letter's label
# is its code point modulo this prime, so that few letters of one script share a label.
LETTER_LABELS = 2039
LETTERS_A_FRAME = 3
NO_LETTERS = np.full((FRAMES, LETTERS_A_FRAME), IGNORE)


class Example(NamedTuple):
    """A gray window and its labels. A frame is one of its narrow upright slices."""

    window: np.ndarray
    frames: list[int]  # the script of each, as one of the `LABELS`
    whole: int = IGNORE  # the script of the whole window, if it has just one
    orientation: int = IGNORE
    handwritten: int = IGNORE
    letters: np.ndarray = NO_LETTERS  # the labels of those that lie in each frame


def probabilities() -> np.ndarray:
    """Return the probability that each label gives to each class."""
    table = np.eye(len(LABELS), len(CLASSES), dtype=np.float32)
    for name, classes in SOFT_LABELS.items():
        table[LABELS[name], [LABELS[code] for code in classes]] = 1 / len(classes)
    return table
