"""Runs engines on one page's crops, reading nothing twice and noting what is not installed."""

from collections.abc import Sequence

import numpy as np

from scriptid.execution import allow
from scriptid.recognition.crops.crop import Crop, Word
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.routes import Route

GRACE = 30.0  # seconds past a route's timeout, so that an engine that minds it can name the cause


class Recogniser:
    def __init__(self, page: np.ndarray) -> None:
        self.missing: set[str] = set()  # what would have been used, had it been installed
        self._page = page
        self._can_run: dict[Route, bool] = {}
        self._answers: dict[tuple[Route, Crop], list[Word]] = {}

    def has(self, route: Route) -> bool:
        """Say whether a route can be run here."""
        if route not in self._can_run:
            engine = ENGINES.get(route.runner)
            self._can_run[route] = engine is not None and not engine.lacks(route)
        return self._can_run[route]

    def has_or_notes(self, route: Route) -> bool:
        """Say whether a route can be run here. If it cannot, add what it lacks to `missing`."""
        if not self.has(route) and route.runner in ENGINES:
            self.missing.add(str(ENGINES[route.runner].lacks(route)))
        return self.has(route)

    def read(self, route: Route, crops: Sequence[Crop]) -> list[list[Word]]:
        """Return each crop's words, in logical order."""
        if new := [crop for crop in crops if not self.has_read(route, crop)]:
            allow(route.timeout + GRACE)
            answers = ENGINES[route.runner].read(route, new, self._page)
            for crop, words in zip(new, answers, strict=True):
                self._answers[route, crop] = words
        return [self._answers[route, crop] for crop in crops]

    def has_read(self, route: Route, crop: Crop) -> bool:
        return (route, crop) in self._answers
