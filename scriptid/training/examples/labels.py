"""What the classifier is taught of each window."""

from typing import NamedTuple

import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, SCRIPTS, UNKNOWN
from scriptid.vision.inputs import FRAMES

CLASSES = (*SCRIPTS, NO_SCRIPT, UNKNOWN, NO_TEXT)
ILLEGIBLE = "illegible"
ANY_LATIN = "Latin or Fraktur"
# Labels that spread their probability evenly over several classes
SPREAD = {
    "Hani": ("Hans", "Hant"),
    ANY_LATIN: ("Latn", "Latf"),
    ILLEGIBLE: (*SCRIPTS, UNKNOWN),
}
LABELS = {name: number for number, name in enumerate((*CLASSES, *SPREAD))}
IGNORE = -100  # a label that does not apply

# A letter's label is its code point modulo this prime, which keeps most of one script's apart.
LETTER_LABELS = 2039
LETTERS_A_FRAME = 3
NO_LETTERS = np.full((FRAMES, LETTERS_A_FRAME), IGNORE)


class Example(NamedTuple):
    window: np.ndarray
    frames: list[int]  # the label of each
    whole: int = IGNORE  # the label of them all
    orientation: int = IGNORE
    handwritten: int = IGNORE
    letters: np.ndarray = NO_LETTERS  # those that lie in each frame


def probabilities() -> np.ndarray:
    """Return the probability that each label gives to each class."""
    table = np.eye(len(LABELS), len(CLASSES), dtype=np.float32)
    for name, classes in SPREAD.items():
        table[LABELS[name], [LABELS[code] for code in classes]] = 1 / len(classes)
    return table
