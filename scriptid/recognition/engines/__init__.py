"""One module for each OCR engine. A route names the module, and its `ENGINE` does the reading."""

from collections.abc import Sequence
from typing import Protocol

from numpy import ndarray

from scriptid.recognition.crops.crop import Crop, Word
from scriptid.recognition.routes import Route
from scriptid.registry import Registry


class Engine(Protocol):
    def lacks(self, route: Route) -> str | None:
        """Name what to install before this machine can run a route, or return None if it can."""

    def read(self, route: Route, crops: Sequence[Crop], page: ndarray) -> list[list[Word]]:
        """Return each crop's words in logical order. Raise `UnreadablePage` to fail the page."""


ENGINES: Registry[Engine] = Registry(__name__, "ENGINE")
