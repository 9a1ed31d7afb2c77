"""Finds the language of one script's text on a page, and the models that read it best.

A few lines are read, and their text suggests languages. Where it leaves a doubt, the language whose
model fits those lines best wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from scriptid.recognition.crops.crop import Crop, Word, fit_of, text_of
from scriptid.recognition.reading import language_id, languages
from scriptid.recognition.reading.recogniser import Recogniser
from scriptid.recognition.routes import Route

# In columns of strips
SAMPLE_COLUMNS = 2_200  # about 120 letters
OWN_LANGUAGE_COLUMNS = 3_000  # a block with less text takes a language that its page has
# In log-odds, which are added to the language identifier's
COMMON_ODDS = 1.0  # for a script's commonest languages, and for a page's usual one
FAVOURED_ODDS = 2.5  # for the document's languages
FIT_ODDS = 400  # for each unit of `Word.fit`
CLOSE_ODDS = 2.0  # a language's model is tried if it is within this of the likeliest
COMMON_LANGUAGES = 6  # of each script
MOST_TRIED = 3  # languages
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
    """Chooses for the crops of one page that have one script and one route."""

    recogniser: Recogniser
    route: Route  # from the route table; a stock one has the script's model
    script: str
    given: Sequence[str]  # the user's languages, which overrule

    def any_route(self, favoured: Sequence[str] = ()) -> Route | None:
        """Return an installed route that can read the script while its language is unknown."""
        if self.recogniser.has(self.route):
            return self.route
        ranked = sorted(self._candidates, key=lambda language: language not in favoured)
        routes = filter(None, map(self._language_route, ranked))
        return next(filter(self.recogniser.has, routes), None)

    def for_blocks(self, blocks: Sequence[Sequence[Crop]], favoured: Sequence[str]) -> list[Choice]:
        """Return a choice for each block. `favoured` are the document's languages in this script.

        A long block may have a language of its own. A short one takes one of the page's.
        """
        crops = [crop for block in blocks for crop in block]
        usual = self._reconsidered(self._from_sample(crops, favoured), crops)
        of_long = {
            number: self._reconsidered(usual, block)
            for number, block in enumerate(blocks)
            if sum(crop.width for crop in block) >= OWN_LANGUAGE_COLUMNS
        }
        on_page = [*dict.fromkeys([usual, *of_long.values()])]
        return [
            of_long.get(number) or self._best_fitting(on_page, block)
            for number, block in enumerate(blocks)
        ]

    @property
    def _candidates(self) -> tuple[str, ...]:
        return languages.written_in(self.script, self.given) or languages.languages_of(self.script)

    def _from_sample(self, crops: Sequence[Crop], favoured: Sequence[str]) -> Choice:
        reader = self.any_route(favoured) or self.route
        sample = _sample(crops) if self.route.is_stock else crops  # a program is slow to start
        language = self._language(crops, reader, favoured, read_only=sample)
        return self._with_models(language, sample, reader)

    def _reconsidered(self, choice: Choice, crops: Sequence[Crop]) -> Choice:
        """Read all these crops as chosen, and choose again if their text is in another language."""
        favoured = [choice.language] if choice.language else []
        if self._language(crops, choice.first, favoured) in (choice.language, None):
            return choice
        # One language's model drops the letters of another, so the script's model reads them anew.
        reader = self.any_route() or self.route
        language = self._language(crops, reader, favoured)
        if language in (choice.language, None):
            return choice
        return self._with_models(language, _sample(crops), reader)

    def _best_fitting(self, choices: Sequence[Choice], crops: Sequence[Crop]) -> Choice:
        """Return the choice that suits these crops best. The first is the page's usual one."""
        usual = choices[0]
        if len(choices) == 1 or not self.route.is_stock:
            return usual
        on_page = [choice.language for choice in choices if choice.language]

        def odds(choice: Choice) -> float:
            words = self._words(choice.first, crops)
            by_text = language_id.log_odds(text_of(words), on_page).get(choice.language or "", 0)
            return by_text + FIT_ODDS * fit_of(words) + COMMON_ODDS * (choice == usual)

        return max(choices, key=odds)

    def _language(
        self,
        crops: Sequence[Crop],
        reader: Route,
        favoured: Sequence[str],
        read_only: Sequence[Crop] | None = None,
    ) -> str | None:
        """Return the crops' language, by what `reader` makes of them or of the few `read_only`."""
        candidates = self._candidates
        if len(candidates) < 2:
            return next(iter(candidates), None)
        text = text_of(self._words(reader, read_only or crops))
        if language_id.is_too_short(text):
            known = [*favoured, *languages.written_in(self.script, self.given)]
            return next((language for language in known if language in candidates), None)
        odds = self._close_languages(text, favoured)
        routes = {
            language: route
            for language in odds
            if (route := self._language_route(language)) and self.recogniser.has(route)
        }
        if len(odds) > 1 and routes.keys() == odds.keys():
            for language, route in routes.items():
                odds[language] += FIT_ODDS * fit_of(self._words(route, _sample(crops)))
        return max(odds, key=odds.__getitem__)

    def _close_languages(self, text: str, favoured: Sequence[str]) -> dict[str, float]:
        """Return the log-odds of a text's likeliest language, and of those that come close."""
        candidates = self._candidates
        common = candidates[:COMMON_LANGUAGES]
        possible = [c for c in candidates if c in common or language_id.is_identifiable(c)]
        odds = language_id.log_odds(text, possible)
        for language in odds:
            odds[language] += COMMON_ODDS * (language in common)
            odds[language] += FAVOURED_ODDS * (language in favoured)
        ranked = sorted(odds, key=odds.__getitem__, reverse=True)[:MOST_TRIED]
        least = odds[ranked[0]] - CLOSE_ODDS
        return {language: odds[language] for language in ranked if odds[language] > least}

    def _with_models(self, language: str | None, sample: Sequence[Crop], reader: Route) -> Choice:
        """Put the language's model and the script's in order. `reader` serves without the first."""
        of_language = self._language_route(language)
        has_script_model = self.recogniser.has_or_notes(self.route)
        if not (of_language and self.recogniser.has_or_notes(of_language)):
            return Choice(language, reader)
        if not has_script_model:
            return Choice(language, of_language)
        script_fit = fit_of(self._words(self.route, sample))
        if script_fit > fit_of(self._words(of_language, sample)) + SCRIPT_LEAD:
            return Choice(language, first=self.route, second=of_language)
        return Choice(language, first=of_language, second=self.route)

    def _language_route(self, language: str | None) -> Route | None:
        """A model that the user has chosen never gives way to a language's."""
        if language is None or not self.route.is_stock:
            return None
        return languages.language_route(self.route, self.script, language)

    def _words(self, route: Route, crops: Sequence[Crop]) -> list[Word]:
        return [word for words in self.recogniser.read(route, crops) for word in words]


def _sample(crops: Sequence[Crop]) -> list[Crop]:
    """Return about `SAMPLE_COLUMNS` of the wider half of the crops, from all over the page."""
    wide = sorted(crops, key=lambda crop: -crop.width)[: max(len(crops) // 2, 8)]
    wide.sort(key=lambda crop: crop.line.order)
    mean_width = sum(crop.width for crop in wide) / len(wide)
    count = max(round(SAMPLE_COLUMNS / mean_width), 2)
    if count >= len(wide):
        return wide
    return [wide[int((number + 0.5) * len(wide) / count)] for number in range(count)]
