"""Reads a page: routes each word, reads each run with its models, and puts the lines together."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from scriptid.recognition.passages import credible_scripts, kind_of, with_credible_script
from scriptid.recognition.reading import initials
from scriptid.recognition.reading.assembly import ReadRun, text_line
from scriptid.recognition.reading.choice import Choice, Chooser
from scriptid.recognition.reading.crops import Crop, Word, text_of
from scriptid.recognition.reading.languages import language_route
from scriptid.recognition.reading.lines import PageLine
from scriptid.recognition.reading.long_s import has_long_s, may_have_long_s, with_long_s
from scriptid.recognition.reading.recogniser import Recogniser
from scriptid.recognition.reading.runs import logical_order, runs_of
from scriptid.recognition.reading.second_opinion import (
    best_of,
    doubtful_parts,
    is_hopeless,
    is_unsure,
)
from scriptid.recognition.reading.strips import Strip, cut_strips
from scriptid.recognition.routes import Route, RouteTable
from scriptid.records import Page, Region
from scriptid.scripts import NO_SCRIPT, is_right_to_left
from scriptid.transcripts import TextLine

OWN_LANGUAGE_COLUMNS = 3_000  # of strips: a block with less text takes its page's language
GUEST_COLUMNS = 400  # a longer run in a second script is a quotation, and no lone word
OTHER_PADDING = 3  # rows, which make Tesseract see the letters a little smaller
FIRST_LINE = 5  # heights: the shortest line that a drop capital is sought before
GLOSSED = {"Jpan", "Hani", "Hans", "Hant"}
_NUMBER = re.compile("[0-9]+([.,:/-][0-9]+)*")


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
        strips = _cut(self._pixels, lines)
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

    def _read_all(self, chooser: Chooser, crops: list[Crop]) -> list[ReadRun]:
        usual = chooser.choose(crops, self._known.get(chooser.script, ()))
        usual = chooser.reconsider(crops, usual)
        blocks = [[*block] for _, block in groupby(crops, lambda crop: crop.line.parent)]
        of_long = {
            number: chooser.reconsider(block, usual)
            for number, block in enumerate(blocks)
            if sum(crop.width for crop in block) >= OWN_LANGUAGE_COLUMNS
        }
        on_page = [*dict.fromkeys([usual, *of_long.values()])]
        runs = []
        for number, block in enumerate(blocks):
            choice = of_long.get(number) or chooser.best_fitting(block, on_page)
            for crop, words in zip(block, self.recogniser.read(choice.first, block), strict=True):
                runs.append(ReadRun(crop, words, choice.language, choice.first.engine))
                if choice.first.runner == "tesseract":
                    runs[-1] = self._mended(runs[-1], choice)
        if not chooser.route.is_stock:
            return runs
        if is_right_to_left(chooser.script):
            return self._with_whole_numbers(runs)
        return self._with_long_s(runs) if chooser.script == "Latn" else runs

    def _mended(self, run: ReadRun, choice: Choice) -> ReadRun:
        """Return a run with a second opinion on its doubtful words.

        Words in a page's second script are few and hard, so they get one whole, and a third.
        """
        crop = run.crop
        is_guest = crop.script != self._page.script and crop.width < GUEST_COLUMNS
        if choice.second and (is_guest or self.recogniser.recall(choice.second, crop) is not None):
            [other] = self.recogniser.read(choice.second, [crop])
            run = replace(run, words=best_of(crop, run.words, other))
        elif choice.second and not is_hopeless(run.words):
            run = self._asking(run, choice.second, is_unsure, partial(best_of, crop))
        if is_guest and any(map(is_unsure, run.words)):
            [other] = self.recogniser.read(choice.first, [replace(crop, padding=OTHER_PADDING)])
            run = replace(run, words=best_of(crop, run.words, other))
        return run

    def _with_whole_numbers(self, runs: list[ReadRun]) -> list[ReadRun]:
        """Tesseract keeps only the last digit of a number that starts a line from right to left."""
        digits = self._table.find(NO_SCRIPT, False, False)
        starts = [run for run in runs if run.words and _NUMBER.fullmatch(run.words[0].text)]
        if not (starts and digits.is_stock):
            return runs
        readers = [language_route(digits, "Latn", "eng"), digits]
        reader = next((route for route in readers if route and self.recogniser.has(route)), None)
        if reader is None:
            return runs
        whole = {}
        for run in starts:
            first = run.words[0]
            part = run.crop.part(*first.span) if first.span else None
            text = text_of(self.recogniser.read(reader, [part])[0]) if part else ""
            if _NUMBER.fullmatch(text) and len(text) > len(first.text):
                whole[run.crop] = replace(run, words=[replace(first, text=text), *run.words[1:]])
        return [whole.get(run.crop, run) for run in runs]

    def _with_long_s(self, runs: list[ReadRun]) -> list[ReadRun]:
        fraktur = self._table.find("Latf", False, False)
        text = " ".join(text_of(run.words) for run in runs)
        if not (fraktur.is_stock and has_long_s(text) and self.recogniser.wants(fraktur)):
            return runs
        return [self._asking(run, fraktur, may_have_long_s, with_long_s) for run in runs]

    def _asking(
        self,
        run: ReadRun,
        route: Route,
        is_doubted: Callable[[Word], bool],
        merge: Callable[[Sequence[Word], Sequence[Word]], list[Word]],
    ) -> ReadRun:
        """Return a run, with another route's reading of its doubted words merged in."""
        words = [*run.words]
        for place, part in reversed([*doubtful_parts(run.crop, run.words, is_doubted)]):
            words[place] = merge(words[place], self.recogniser.read(route, [part])[0])
        return replace(run, words=words)


def _cut(pixels: np.ndarray, lines: Sequence[PageLine]) -> list[Strip]:
    """Return each line's strip. A drop capital moves into the first line beside it."""
    shapes = [line.shape for line in lines]
    capitals: dict[int, initials.Capital] = {}
    for number, line in enumerate(lines):
        is_long = line.shape.length > FIRST_LINE * line.shape.height
        if not (is_long and line.region.script in initials.WITH_CAPITALS):
            continue
        if capital := initials.capital_before(line.shape, pixels):
            pixels = pixels if capitals else pixels.copy()
            capital.erase_from(pixels)
            capitals[number] = capital
            shapes[number] = initials.with_room(line.shape)
    glossed = {number for number, line in enumerate(lines) if line.region.script in GLOSSED}
    strips = cut_strips(pixels, shapes, glossed)
    for number, capital in capitals.items():
        strips[number] = initials.with_capital(strips[number], lines[number].shape, capital)
    return strips


def _is_right_to_left(crop: Crop) -> bool:
    return is_right_to_left(crop.script)
