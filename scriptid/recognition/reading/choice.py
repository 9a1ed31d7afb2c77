"""Finds the language of one script's text on a page, and the models that read it best.

A few lines are read, and their text suggests languages. Where it leaves a doubt, the language whose
model fits those lines best wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from scriptid.recognition.reading import languages
from scriptid.recognition.reading.crops import Crop, fit_of, text_of
from scriptid.recognition.reading.recogniser import Recogniser
from scriptid.recognition.routes import Route

SAMPLE_COLUMNS = 2_200  # of strips, or about 120 letters
# Log-odds, like the identifier's
COMMON, FAVOURED = 1.0, 2.5  # for a script's first few languages, and for the document's
CLOSE = 2.0  # to the likeliest, for a language to be tried
FIT_ODDS = 400  # for each unit of `Word.fit`
COMMON_COUNT, MOST_TRIED = 6, 3
# A script's model must fit better by this much to be the first to read: it is slower, and knows
# less of the language's spelling.
SCRIPT_LEAD = 0.0015


@dataclass(frozen=True)
class Choice:
    language: str | None
    first: Route
    second: Route | None = None  # for the words that the first is unsure of


@dataclass(frozen=True)
class Chooser:
    recogniser: Recogniser
    route: Route
    script: str
    given: Sequence[str]  # the user's languages, which overrule

    @property
    def candidates(self) -> tuple[str, ...]:
        return languages.written_in(self.script, self.given) or languages.languages_of(self.script)

    def fallback(self, favoured: Sequence[str] = ()) -> Route | None:
        """Return what can read the script while its language is unknown, if anything can."""
        ranked = sorted(self.candidates, key=lambda language: language not in favoured)
        routes = chain([self.route], filter(None, map(self._own_route, ranked)))
        return next(filter(self.recogniser.has, routes), None)

    def choose(self, crops: Sequence[Crop], favoured: Sequence[str]) -> Choice:
        """`favoured` are the languages that the document is known to have in this script."""
        reader = self.fallback(favoured) or self.route
        sample = _sample(crops) if self.route.is_stock else crops  # a program is slow to start
        language = self._identify(crops, sample, reader, favoured)
        return self._with_models(language, sample, reader)

    def reconsider(self, crops: Sequence[Crop], choice: Choice) -> Choice:
        """Return the choice for a part of the page, in the light of all its text."""
        favoured = [choice.language] if choice.language else []
        language = self._identify(crops, crops, choice.first, favoured)
        if language in (choice.language, None):
            return choice
        # One language's model drops the letters of another, so the script's model reads it anew.
        reader = self.fallback() or self.route
        language = self._identify(crops, crops, reader, favoured)
        if language in (choice.language, None):
            return choice
        return self._with_models(language, _sample(crops), reader)

    def best_fitting(self, crops: Sequence[Crop], choices: Sequence[Choice]) -> Choice:
        """Return one of the page's choices for a few lines. The first is the usual one."""
        if len(choices) == 1 or not self.route.is_stock:
            return choices[0]

        def odds(choice: Choice) -> float:
            words = [*chain.from_iterable(self.recogniser.read(choice.first, crops))]
            known = [each.language for each in choices if each.language]
            found = languages.likelihoods(text_of(words), known).get(choice.language or "", 0)
            return found + FIT_ODDS * fit_of(words) + COMMON * (choice == choices[0])

        return max(choices, key=odds)

    def _identify(
        self, crops: Sequence[Crop], read: Sequence[Crop], reader: Route, favoured: Sequence[str]
    ) -> str | None:
        if len(candidates := self.candidates) < 2:
            return next(iter(candidates), None)
        text = text_of(chain.from_iterable(self.recogniser.read(reader, read)))
        if sum(map(str.isalpha, text)) < languages.LEAST_LETTERS:
            known = chain(favoured, languages.written_in(self.script, self.given))
            return next((language for language in known if language in candidates), None)
        common = candidates[:COMMON_COUNT]
        possible = [
            code for code in candidates if code in common or languages.is_identifiable(code)
        ]
        odds = {
            language: own + COMMON * (language in common) + FAVOURED * (language in favoured)
            for language, own in languages.likelihoods(text, possible).items()
        }
        ranked = sorted(odds, key=odds.__getitem__, reverse=True)[:MOST_TRIED]
        close = [language for language in ranked if odds[language] > odds[ranked[0]] - CLOSE]
        routes = [
            route for route in map(self._own_route, close) if route and self.recogniser.has(route)
        ]
        if len(close) == 1 or len(routes) < len(close):
            return close[0]
        fits = {c: self._fit(route, _sample(crops)) for c, route in zip(close, routes, strict=True)}
        return max(close, key=lambda language: odds[language] + FIT_ODDS * fits[language])

    def _with_models(self, language: str | None, sample: Sequence[Crop], reader: Route) -> Choice:
        own, has_script = self._own_route(language), self.recogniser.wants(self.route)
        if not (own and self.recogniser.wants(own)):
            return Choice(language, reader)
        if not has_script:
            return Choice(language, own)
        if self._fit(self.route, sample) > self._fit(own, sample) + SCRIPT_LEAD:
            return Choice(language, self.route, own)
        return Choice(language, own, self.route)

    def _own_route(self, language: str | None) -> Route | None:
        """A model that the user has chosen never gives way to a language's."""
        if language is None or not self.route.is_stock:
            return None
        return languages.language_route(self.route, self.script, language)

    def _fit(self, route: Route, crops: Sequence[Crop]) -> float:
        return fit_of([*chain.from_iterable(self.recogniser.read(route, crops))])


def _sample(crops: Sequence[Crop]) -> list[Crop]:
    """Return some of the wider crops, from all over the page."""
    wide = sorted(crops, key=lambda crop: -crop.width)[: max(len(crops) // 2, 8)]
    count = max(round(SAMPLE_COLUMNS * len(wide) / sum(crop.width for crop in wide)), 2)
    wide.sort(key=lambda crop: crop.line.order)
    return (
        wide
        if count >= len(wide)
        else [wide[int((n + 0.5) * len(wide) / count)] for n in range(count)]
    )
