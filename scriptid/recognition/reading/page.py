"""Reads a page: routes each word, reads each run with its models, and puts the lines together."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from scriptid.recognition.passages import credible_scripts, kind_of, with_credible_script
from scriptid.recognition.reading.assembly import Run, text_line
from scriptid.recognition.reading.choice import Chooser
from scriptid.recognition.reading.crops import Crop, Word, text_of
from scriptid.recognition.reading.lines import PageLine
from scriptid.recognition.reading.long_s import has_long_s, may_have_long_s, with_long_s
from scriptid.recognition.reading.recogniser import Recogniser
from scriptid.recognition.reading.runs import logical_order, runs_of
from scriptid.recognition.reading.second_opinion import best_of, doubtful_parts, is_unsure
from scriptid.recognition.reading.strips import Strip, cut_strips
from scriptid.recognition.routes import Route, RouteTable
from scriptid.records import Page, Region
from scriptid.scripts import NO_SCRIPT, is_right_to_left
from scriptid.transcripts import TextLine

OWN_LANGUAGE_COLUMNS = 3_000  # of strips: a block with less text takes its page's language


class PageReader:
    def __init__(
        self,
        page: Page,
        pixels: np.ndarray,
        table: RouteTable,
        given: Sequence[str] = (),
        known: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """`given` are the user's languages, and `known` the document's for each script."""
        self.recogniser = Recogniser(pixels)
        self._page, self._pixels, self._table = page, pixels, table
        self._given, self._known = given, known or {}
        self._choosers = dict[tuple[str, bool, bool], Chooser | None]()

    def read(self, lines: Sequence[PageLine]) -> list[TextLine]:
        """Return the lines that have text. Those that no engine here can read have none."""
        credible = credible_scripts(self._page, [r for ln in lines for r in (ln.region, *ln.words)])
        strips = cut_strips(self._pixels, [line.shape for line in lines])
        pairs = zip(lines, strips, strict=True)
        crops = [self._crops(line, strip, credible) for line, strip in pairs]

        by_chooser = defaultdict[Chooser, list[Crop]](list)
        for crop in (crop for own in crops for crop in own):
            if chooser := self._chooser(crop.script, crop.line):
                by_chooser[chooser].append(crop)
        runs = {run.crop: run for pair in by_chooser.items() for run in self._read_all(*pair)}

        size, found = self._pixels.shape[::-1], []
        for line, own in zip(lines, crops, strict=True):
            ordered = logical_order(own, _is_right_to_left, line.block.direction == "rtl")
            found.append(text_line(line.region, [runs[crop] for crop in ordered], size))
        return [line for line in found if line]

    def _crops(self, line: PageLine, strip: Strip, credible: set[str]) -> list[Crop]:
        region = with_credible_script(line.region, line.block, self._page, credible)
        script, host = region.script, self._page.script or NO_SCRIPT
        own = self._chooser(script, region)

        def script_of(word: Region) -> str | None:
            """A word stays with its line unless another route can read it."""
            if word.script not in credible:
                return None
            other = self._chooser(word.script, region)
            return word.script if other and not (own and other.route == own.route) else script

        words = [(word, script_of(word)) for word in line.words]
        return [c for c in runs_of(region, strip, words, host) if self._chooser(c.script, region)]

    def _chooser(self, script: str, line: Region) -> Chooser | None:
        """Return what picks the models for a script in this line, or None if nothing reads it."""
        if (kind := (script, *kind_of(line)[1:])) not in self._choosers:
            route = self._table.find_reader(*kind)
            chooser = Chooser(self.recogniser, route, script, tuple(self._given))
            self.recogniser.wants(route)
            self._choosers[kind] = chooser if chooser.fallback() else None
        return self._choosers[kind]

    def _read_all(self, chooser: Chooser, crops: list[Crop]) -> list[Run]:
        usual = chooser.choose(crops, self._known.get(chooser.script, ()))
        usual = chooser.reconsider(crops, usual)
        runs = []
        for _, group in groupby(crops, lambda crop: crop.line.parent):
            block = [*group]
            is_long = sum(crop.width for crop in block) >= OWN_LANGUAGE_COLUMNS
            choice = chooser.reconsider(block, usual) if is_long else usual
            for crop, words in zip(block, self.recogniser.read(choice.first, block), strict=True):
                run = Run(crop, words, choice.language, choice.first.engine)
                runs.append(self._mended(run, choice.second) if choice.second else run)
        return (
            self._with_long_s(runs) if chooser.script == "Latn" and chooser.route.is_stock else runs
        )

    def _mended(self, run: Run, second: Route) -> Run:
        if (other := self.recogniser.recall(second, run.crop)) is not None:
            return replace(run, words=best_of(run.crop, run.words, other))
        return self._asking(run, second, is_unsure, partial(best_of, run.crop))

    def _with_long_s(self, runs: list[Run]) -> list[Run]:
        fraktur = self._table.find("Latf", False, False)
        text = " ".join(text_of(run.words) for run in runs)
        if not (fraktur.is_stock and has_long_s(text) and self.recogniser.wants(fraktur)):
            return runs
        return [self._asking(run, fraktur, may_have_long_s, with_long_s) for run in runs]

    def _asking(
        self,
        run: Run,
        route: Route,
        is_doubted: Callable[[Word], bool],
        merge: Callable[[Sequence[Word], Sequence[Word]], list[Word]],
    ) -> Run:
        """Return a run, with another route's reading of its doubted words merged in."""
        words = [*run.words]
        for place, part in reversed([*doubtful_parts(run.crop, run.words, is_doubted)]):
            words[place] = merge(words[place], self.recogniser.read(route, [part])[0])
        return replace(run, words=words)


def _is_right_to_left(crop: Crop) -> bool:
    return is_right_to_left(crop.script)
