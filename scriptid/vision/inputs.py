"""What the classifier and the scout are fed, and what they answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, Self

import numpy as np

# The classifier reads windows of a straightened line, and answers for each frame of a window.
WINDOW_HEIGHT, WINDOW_WIDTH, FRAME_WIDTH = 32, 128, 16
FRAMES = WINDOW_WIDTH // FRAME_WIDTH
INK_HEIGHT = 28  # of the line inside its window
FLAT_SPREAD = 4  # gray levels: keeps the grain of blank paper from being raised into text
BATCH = 32  # windows; larger batches fall out of the processor's cache


class Orientation(IntEnum):
    """How the letters stand in a window, in quarter turns clockwise.

    A column of Chinese or Mongolian is `COLUMN` when its top is at the window's left.
    """

    UPRIGHT = 0
    FLIPPED_COLUMN = 1
    FLIPPED = 2
    COLUMN = 3


class Channels(NamedTuple):
    """Where each named output lies among a frame's logits, as `model.json` states."""

    scripts: slice
    orientations: slice
    handwritten: int

    @classmethod
    def parse(cls, stated: Mapping[str, Any]) -> Self:
        return cls(slice(*stated["scripts"]), slice(*stated["orientations"]), stated["handwritten"])

    @classmethod
    def in_order(cls, classes: int) -> Self:
        end = classes + len(Orientation)
        return cls(slice(0, classes), slice(classes, end), end)

    def stated(self) -> dict[str, Any]:
        named = self._asdict().items()
        return {name: at if isinstance(at, int) else [at.start, at.stop] for name, at in named}


@dataclass(frozen=True)
class FrameNetwork:
    """Gives standard windows their "answers" (logits) and "features", by window and frame."""

    run: Callable[[np.ndarray], dict[str, np.ndarray]]
    classes: tuple[str, ...]
    channels: Channels

    def logits(self, windows: np.ndarray) -> np.ndarray:
        """Return the logits of gray windows."""
        batches = (windows[n : n + BATCH] for n in range(0, len(windows), BATCH))
        return np.concatenate([self.run(standard_windows(batch))["answers"] for batch in batches])


def standard_windows(windows: np.ndarray) -> np.ndarray:
    """Return gray windows as a batch, each with a mean of 0 and a spread near 1."""
    batch = windows.reshape(len(windows), -1).astype(np.float32)
    batch -= (batch @ np.full(batch.shape[1], 1 / batch.shape[1], np.float32))[:, None]
    batch *= 1 / (np.sqrt(np.vecdot(batch, batch) / batch.shape[1])[:, None] + FLAT_SPREAD)
    return np.clip(batch, -4, 4, out=batch).reshape(len(windows), 1, *windows.shape[1:])


def product(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return `rows @ matrix`, a row at a time. A larger call would wake BLAS's idle threads."""
    return (rows[..., None, :] @ matrix)[..., 0, :]


def logistic(odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.maximum(odds, -30)))


def softmax(logits: np.ndarray) -> np.ndarray:
    """For a network's logits, which are small. It takes a third of `log_softmax`'s time."""
    odds = np.exp(np.minimum(logits, 80))
    odds /= (odds @ np.ones(odds.shape[-1], odds.dtype))[..., None]
    return odds


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
