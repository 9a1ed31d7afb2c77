"""Reads a page: cuts its lines into runs of one script, reads each run, and joins them again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from scriptid.recognition.crops.crop import Crop
from scriptid.recognition.crops.strips import Strip, cut_strips
from scriptid.recognition.passages import Kind, credible_scripts, kind_of, with_credible_script
from scriptid.recognition.reading import initials
from scriptid.recognition.reading.assembly import ReadRun, text_line
from scriptid.recognition.reading.choice import Chooser
from scriptid.recognition.reading.lines import PageLine
from scriptid.recognition.reading.recogniser import Recogniser
from scriptid.recognition.reading.rereading import Rereader
from scriptid.recognition.reading.runs import logical_order, runs_of
from scriptid.recognition.routes import RouteTable
from scriptid.records import Page, Region
from scriptid.scripts import NO_SCRIPT, is_right_to_left
from scriptid.transcripts import TextLine

WITH_FURIGANA = {"Jpan", "Hani", "Hans", "Hant"}


class PageReader:
    def __init__(
        self,
        page: Page,
        pixels: np.ndarray,
        table: RouteTable,
        given_languages: Sequence[str] = (),
        document_languages: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """The user's languages overrule. The document's, which are by script, are favoured."""
        self.recogniser = Recogniser(pixels)
        self._rereader = Rereader(self.recogniser, table, page.script)
        self._page = page
        self._pixels = pixels
        self._table = table
        self._given_languages = tuple(given_languages)
        self._document_languages = document_languages or {}
        self._choosers: dict[Kind, Chooser | None] = {}

    def read(self, lines: Sequence[PageLine]) -> list[TextLine]:
        """Return the lines that have text. Those that no engine here can read have none."""
        regions = [region for line in lines for region in (line.region, *line.words)]
        credible = credible_scripts(self._page, regions)
        crops_by_line = [
            self._crops(line, strip, credible)
            for line, strip in zip(lines, _strips(self._pixels, lines), strict=True)
        ]
        runs = self._read_crops([crop for crops in crops_by_line for crop in crops])

        text_lines = []
        for line, crops in zip(lines, crops_by_line, strict=True):
            ordered = logical_order(crops, _is_right_to_left, line.block.direction == "rtl")
            own_runs = [runs[crop] for crop in ordered]
            if text := text_line(line.region, own_runs, page_size=self._pixels.shape[::-1]):
                text_lines.append(text)
        return text_lines

    def _crops(self, line: PageLine, strip: Strip, credible: set[str]) -> list[Crop]:
        """Return the line's runs that some engine here can read, from left to right."""
        region = with_credible_script(line.region, line.block, self._page, credible)
        of_line = self._chooser(region.script, region)

        def script_of(word: Region) -> str | None:
            """A word stays with its line unless another route can read it."""
            if word.script not in credible:
                return None
            of_word = self._chooser(word.script, region)
            has_own_route = of_word and (of_line is None or of_word.route != of_line.route)
            return word.script if has_own_route else region.script

        words = [(word, script_of(word)) for word in line.words]
        crops = runs_of(region, strip, words, main_script=self._page.script or NO_SCRIPT)
        return [crop for crop in crops if self._chooser(crop.script, region)]

    def _chooser(self, script: str, line: Region) -> Chooser | None:
        """Return what picks the models for a script in this line, or None if nothing reads it."""
        kind = kind_of(line)._replace(script=script)
        if kind not in self._choosers:
            route = self._table.find_reader(*kind)
            self.recogniser.has_or_notes(route)
            chooser = Chooser(self.recogniser, route, script, self._given_languages)
            self._choosers[kind] = chooser if chooser.any_route() else None
        return self._choosers[kind]

    def _read_crops(self, crops: Sequence[Crop]) -> dict[Crop, ReadRun]:
        by_chooser = defaultdict[Chooser, list[Crop]](list)
        for crop in crops:
            if chooser := self._chooser(crop.script, crop.line):
                by_chooser[chooser].append(crop)
        return {
            run.crop: run
            for chooser, own in by_chooser.items()
            for run in self._read_script(chooser, own)
        }

    def _read_script(self, chooser: Chooser, crops: Sequence[Crop]) -> list[ReadRun]:
        """Read all the page's crops that have one script and one route."""
        blocks = [[*block] for _, block in groupby(crops, lambda crop: crop.line.parent)]
        favoured = self._document_languages.get(chooser.script, ())
        runs = []
        for block, choice in zip(blocks, chooser.for_blocks(blocks, favoured), strict=True):
            for crop, words in zip(block, self.recogniser.read(choice.first, block), strict=True):
                run = ReadRun(crop, words, choice.language, choice.first.engine)
                runs.append(self._rereader.with_second_opinion(run, choice))
        if not chooser.route.is_stock:
            return runs
        if is_right_to_left(chooser.script):
            return [*map(self._rereader.with_whole_number, runs)]
        return self._rereader.with_long_s(runs) if chooser.script == "Latn" else runs


def _strips(pixels: np.ndarray, lines: Sequence[PageLine]) -> list[Strip]:
    """Return each line's strip. A drop capital moves into the first line beside it."""
    shapes = [line.shape for line in lines]
    capitals: dict[int, initials.Capital] = {}
    for number, line in enumerate(lines):
        if line.region.script not in initials.WITH_CAPITALS:
            continue
        if capital := initials.capital_before(line.shape, pixels):
            if not capitals:
                pixels = pixels.copy()
            capital.erase_from(pixels)
            capitals[number] = capital
            shapes[number] = initials.with_room(line.shape)
    glossed = {number for number, line in enumerate(lines) if line.region.script in WITH_FURIGANA}
    strips = cut_strips(pixels, shapes, glossed)
    for number, capital in capitals.items():
        strips[number] = initials.with_capital(strips[number], lines[number].shape, capital)
    return strips


def _is_right_to_left(crop: Crop) -> bool:
    return is_right_to_left(crop.script)
