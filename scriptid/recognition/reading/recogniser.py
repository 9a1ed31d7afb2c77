"""Runs engines on one page's crops, reading nothing twice and noting what is not installed."""

from collections.abc import Sequence

import numpy as np

from scriptid.execution import allow
from scriptid.recognition.engines import ENGINES, Engine
from scriptid.recognition.reading.crops import Crop, Word
from scriptid.recognition.routes import Route

GRACE = 30.0  # seconds past a route's timeout, so that an engine that minds it can name the cause


class Recogniser:
    def __init__(self, page: np.ndarray) -> None:
        self.missing = set[str]()  # what would have been used, had it been installed
        self._page = page
        self._engines = dict[Route, Engine | None]()
        self._answers = dict[tuple[Route, Crop], list[Word]]()

    def has(self, route: Route) -> bool:
        """Say whether a route can be run here."""
        if route not in self._engines:
            engine = ENGINES.get(route.runner)
            self._engines[route] = None if engine is None or engine.lacks(route) else engine
        return self._engines[route] is not None

    def wants(self, route: Route) -> bool:
        """As `has`, but note what is missing."""
        if not self.has(route) and route.runner in ENGINES:
            self.missing.add(str(ENGINES[route.runner].lacks(route)))
        return self.has(route)

    def read(self, route: Route, crops: Sequence[Crop]) -> list[list[Word]]:
        if new := [crop for crop in crops if (route, crop) not in self._answers]:
            allow(route.timeout + GRACE)
            answers = ENGINES[route.runner].read(route, new, self._page)
            self._answers |= {(route, c): words for c, words in zip(new, answers, strict=True)}
        return [self._answers[route, crop] for crop in crops]

    def recall(self, route: Route, crop: Crop) -> list[Word] | None:
        return self._answers.get((route, crop))
