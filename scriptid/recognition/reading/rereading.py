"""Has parts of a page read again, with another of Tesseract's models or at another size."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from scriptid.recognition.crops.confidence import confidence_of
from scriptid.recognition.crops.crop import Crop, Word, text_of
from scriptid.recognition.crops.stretches import best_of, read_again
from scriptid.recognition.crops.word_spans import with_ordered_spans
from scriptid.recognition.reading import long_s
from scriptid.recognition.reading.assembly import ReadRun
from scriptid.recognition.reading.choice import Choice
from scriptid.recognition.reading.languages import language_route
from scriptid.recognition.reading.recogniser import Recogniser
from scriptid.recognition.routes import Route, RouteTable
from scriptid.scripts import NO_SCRIPT

# Asking again about surer words than these takes time, and mends next to nothing.
UNSURE_WORD = 0.75
UNSURE_GUEST_WORD = 0.85
GUEST_COLUMNS = 400  # of a strip: a longer run in a second script is a quotation, and no guest word
# No other model brings a run of so many words, with so low a confidence, above the quality gate.
HOPELESS_WORDS = 4
HOPELESS_CONFIDENCE = 0.35
PADDING = 3  # blank rows above and below a crop, which make Tesseract see its letters smaller
NUMBER_REACH = 60  # columns past a number's span, in which the space after it is sought
LEAST_SPACE = 0.7  # of the widest gap there. Narrower ones lie between digits
_NUMBER = re.compile("[0-9]+([.,:/-][0-9]+)*")


class Rereader:
    """Each of its methods takes what has been read, and returns that with some words mended."""

    def __init__(self, recogniser: Recogniser, table: RouteTable, main_script: str | None) -> None:
        self._recogniser = recogniser
        self._table = table
        self._main_script = main_script

    def with_second_opinion(self, run: ReadRun, choice: Choice) -> ReadRun:
        """Ask the choice's second model about the unsure words, and keep the better reading."""
        crop = run.crop
        if choice.first.runner != "tesseract":
            return run
        if crop.script != self._main_script and crop.width < GUEST_COLUMNS:
            return self._with_opinions_on_guest(run, choice)
        if choice.second is None:
            return run
        if self._recogniser.has_read(choice.second, crop):  # so the whole run costs nothing
            return self._best_with(run, choice.second, crop)
        if _is_hopeless(run.words):
            return run
        return self._merged_with(run, choice.second, _is_unsure, partial(best_of, crop))

    def _with_opinions_on_guest(self, run: ReadRun, choice: Choice) -> ReadRun:
        """Guest words, those in a page's second script, are few and hard, so they get up to two."""
        is_sure = run.words and not any(_is_unsure(w, UNSURE_GUEST_WORD) for w in run.words)
        if choice.second and not is_sure:
            run = self._best_with(run, choice.second, run.crop)
        if any(map(_is_unsure, run.words)):
            run = self._best_with(run, choice.first, replace(run.crop, padding=PADDING))
        return run

    def with_whole_number(self, run: ReadRun) -> ReadRun:
        """Tesseract keeps only the last digit of a number that starts a right-to-left line."""
        first = run.words[0] if run.words else None
        if not (first and first.span and _NUMBER.fullmatch(first.text)):
            return run
        route = self._route_for_digits()
        part = _first_word(run.crop, engine_start=first.span[0])
        if not (route and part):
            return run
        text = text_of(self._read(route, part))
        if not (_NUMBER.fullmatch(text) and len(text) > len(first.text)):
            return run
        words = [replace(first, text=text, span=part.span), *run.words[1:]]
        return replace(run, words=with_ordered_spans(words, run.crop, is_right_to_left=True))

    def _route_for_digits(self) -> Route | None:
        """English comes first, as its model is far quicker to load than that of the script."""
        of_script = self._table.find(NO_SCRIPT, handwritten=False, vertical=False)
        if not of_script.is_stock:
            return None
        routes = filter(None, [language_route(of_script, "Latn", "eng"), of_script])
        return next(filter(self._recogniser.has, routes), None)

    def with_long_s(self, runs: list[ReadRun]) -> list[ReadRun]:
        """`runs` are all of a page's roman type, which shows whether it has the long s."""
        fraktur = self._table.find("Latf", handwritten=False, vertical=False)
        is_old_type = long_s.has_long_s(" ".join(text_of(run.words) for run in runs))
        if not (fraktur.is_stock and is_old_type and self._recogniser.has_or_notes(fraktur)):
            return runs
        return [
            self._merged_with(run, fraktur, long_s.may_have_long_s, long_s.with_long_s)
            for run in runs
        ]

    def _best_with(self, run: ReadRun, route: Route, crop: Crop) -> ReadRun:
        return replace(run, words=best_of(run.crop, run.words, self._read(route, crop)))

    def _merged_with(
        self,
        run: ReadRun,
        route: Route,
        is_doubted: Callable[[Word], bool],
        merge: Callable[[Sequence[Word], Sequence[Word]], list[Word]],
    ) -> ReadRun:
        words = read_again(run.crop, run.words, is_doubted, partial(self._read, route), merge)
        return replace(run, words=words)

    def _read(self, route: Route, crop: Crop) -> list[Word]:
        [words] = self._recogniser.read(route, [crop])
        return words


def _first_word(crop: Crop, engine_start: float) -> Crop | None:
    """Return the rightmost word of a crop. The engine's span may lack the digits that it lost."""
    gaps = crop.strip.gaps(engine_start - NUMBER_REACH, crop.box.right)
    widths = gaps[:, 1] - gaps[:, 0]
    spaces = gaps[widths >= LEAST_SPACE * widths.max(initial=0)]
    is_only_word = engine_start <= crop.box.left or not len(spaces)
    return crop if is_only_word else crop.part(spaces[-1, 1], crop.box.right)


def _is_unsure(word: Word, least: float = UNSURE_WORD) -> bool:
    return word.confidence is not None and word.confidence < least


def _is_hopeless(words: Sequence[Word]) -> bool:
    return len(words) >= HOPELESS_WORDS and (confidence_of(words) or 0) < HOPELESS_CONFIDENCE
