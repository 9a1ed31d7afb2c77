"""One module for each OCR engine. A route names the module, and its `ENGINE` does the reading."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from numpy import ndarray

from scriptid.recognition.routes import Route
from scriptid.registry import Registry


@dataclass(frozen=True)
class Word:
    line: tuple[str, ...]  # the same for all words of a line
    box: tuple[int, ...]
    confidence: float
    text: str


class Engine(Protocol):
    def require(self, routes: Iterable[Route]) -> None:
        """Raise a `ScriptidError` that says what to install, unless these routes can be run."""

    def read(self, images: Sequence[ndarray], route: Route, seconds: float) -> list[list[Word]]:
        """Return the words of each image, which is upright and dark on light."""


ENGINES: Registry[Engine] = Registry(__name__, "ENGINE")
