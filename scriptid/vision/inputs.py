"""What the networks are fed and what they answer. Training and inference share this."""

from enum import IntEnum

import cv2
import numpy as np

# The classifier reads windows of a straightened line, and answers for each frame of a window.
WINDOW_HEIGHT, WINDOW_WIDTH, FRAME_WIDTH = 32, 128, 16
FRAMES = WINDOW_WIDTH // FRAME_WIDTH
INK_HEIGHT = 28  # of the line inside its window
FLAT_SPREAD = 4  # gray levels: keeps the grain of blank paper from being raised into text

# The detector answers for cells of a page. Line cores have two rows a cell, to part dense lines.
CELL = 4
CORE_SHARE = 0.4  # of a line's height
WHITE = 170  # in its input of bytes, which it learnt as -1 for black and 0 for this
PAGE_MULTIPLE = 32
USUAL_HEIGHT = 16  # heights are given as logarithms of their ratio to this


class Map(IntEnum):
    """The detector's channels."""

    UPPER_CORE = 0
    LOWER_CORE = 1
    ACROSS = 2  # inside a line that runs across the image
    DOWN = 3  # inside a line that runs down it
    HEIGHT = 4


class Orientation(IntEnum):
    """How the letters stand in a window, in quarter turns clockwise.

    A column of Chinese or Mongolian is `COLUMN` when its top is at the window's left.
    """

    UPRIGHT = 0
    FLIPPED_COLUMN = 1
    FLIPPED = 2
    COLUMN = 3


def standard_windows(windows: np.ndarray) -> np.ndarray:
    """Return gray windows as a batch, each with a mean of 0 and a spread near 1."""
    batch = windows.reshape(len(windows), -1).astype(np.float32)
    batch -= (batch @ np.full(batch.shape[1], 1 / batch.shape[1], np.float32))[:, None]
    batch *= 1 / (np.sqrt(np.vecdot(batch, batch) / batch.shape[1])[:, None] + FLAT_SPREAD)
    return np.clip(batch, -4, 4, out=batch).reshape(len(windows), 1, *windows.shape[1:])


def whitened(pixels: np.ndarray) -> np.ndarray:
    """Return a page with its whites at `WHITE`. Faint ink stays faint."""
    darker = np.cumsum(np.bincount(pixels[::7, ::7].ravel()))
    white = max(int(np.searchsorted(darker, 0.98 * darker[-1])), 96)
    return cv2.convertScaleAbs(pixels, alpha=WHITE / white)


def softmax(logits: np.ndarray) -> np.ndarray:
    """For a network's logits, which are small. It takes a third of `log_softmax`'s time."""
    odds = np.exp(np.minimum(logits, 80))
    odds /= (odds @ np.ones(odds.shape[-1], odds.dtype))[..., None]
    return odds


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
