"""The languages of each script, their Tesseract models, and how likely a text is in each."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import log, sqrt
from pathlib import Path
from typing import Any

from iso639 import Lang, is_language

from scriptid.exports.catalogue.languages import OBSOLETE, iso_639_3, scripts_of
from scriptid.recognition.routes import Route, RouteTable

_TABLE = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
_LANGUAGES = {script: tuple(codes.split()) for script, codes in _TABLE["languages"].items()}
_MODELLED = {code for codes in _LANGUAGES.values() for code in codes}
_LISTED_AS = {"Aran": "Arab", "Hani": "Hant"}
_PLAIN = {"Latf": "Latn", "Aran": "Arab", "Hans": "Hani", "Hant": "Hani"}
LEAST_LETTERS = 12  # of a text whose language can be told
UNIDENTIFIABLE = -1.0  # log-odds
_POINTS = re.compile("[\u0591-\u05c7\u064b-\u0652]")  # of Hebrew and Arabic vowels
_OLD_LETTERS = str.maketrans({"\u017f": "s"})  # long s


def languages_of(script: str) -> tuple[str, ...]:
    return _LANGUAGES.get(_LISTED_AS.get(script, script), ())


def language_named(name: str) -> str | None:
    """Return the ISO 639-3 code for any ISO or MARC code, an English name, or a model's name."""
    name = name.lower()
    named = (pair for models in _TABLE["models"].values() for pair in models.items())
    if of_model := next((language for language, names in named if name in names), None):
        return of_model
    # ISO has given most of MARC's old codes to small languages, which have no model.
    if name in OBSOLETE and (meant := iso_639_3(OBSOLETE[name])) and modelled_as(meant):
        return meant
    return iso_639_3(name)


@cache
def modelled_as(language: str) -> str | None:
    """Return the language of the table whose model reads this one, such as `nor` for `nob`."""
    wider = Lang(language).macro() if is_language(language, "pt3") else None
    codes = [language, *([wider.pt3] if wider else [])]
    codes = [_TABLE["read_as"].get(code, code) for code in codes]
    return next((code for code in codes if code in _MODELLED), None)


def written_in(script: str, languages: Sequence[str]) -> tuple[str, ...]:
    """Return those of the languages that a script may stand for.

    Sanskrit can be written in Latin letters, but beside it they are far likelier to be English. So
    a language that has a model counts only for that model's scripts.
    """
    plain = _PLAIN.get(script, script)
    modelled = languages_of(script) + languages_of(plain)

    def is_written(code: str) -> bool:
        if modelled_as(code) in modelled:
            return True
        return code not in _MODELLED and bool({script, plain} & (scripts_of(code, False) or set()))

    return tuple(filter(is_written, languages))


def language_route(route: Route, script: str, language: str) -> Route | None:
    """Return the route with its language's model in place of its script's, if there is one."""
    language = modelled_as(language) or language
    if language not in languages_of(script):
        return None
    models = _TABLE["models"].get(_LISTED_AS.get(script, script), {}).get(language)
    if models == [] or (script == "Latf" and not models):
        return None
    names = tuple(name + "_vert" * bool(route.vertical) for name in models or [language])
    return replace(route, model=names, package=f"tesseract-ocr-{names[-1].replace('_', '-')}")


def routes_with_languages(table: RouteTable) -> Iterator[Route]:
    """Yield every route that a page could take."""
    yield from table.routes
    for script, languages in _LANGUAGES.items():
        for route in {table.find(script, False, is_vertical) for is_vertical in (False, True)}:
            if route.is_stock:
                yield from filter(None, (language_route(route, script, c) for c in languages))


def likelihoods(text: str, languages: Sequence[str]) -> dict[str, float]:
    """Return log-odds against the likeliest of the languages.

    One that the identifier does not know counts as a little less likely than the best that it does.
    """
    text = _POINTS.sub("", text).translate(_OLD_LETTERS)
    if len(languages) > 1 and {*map(modelled_as, languages)} <= _TABLE["letters"].keys():
        scores = {code: _of_letters(text, code) for code in languages}
    else:
        scores = _identified(text, languages)
    # Dividing by the root of the length calibrates them, as the library does for probabilities.
    best, scale = max(scores.values(), default=0), sqrt(len(text.encode()) or 1)
    return {code: (score - best) / scale for code, score in scores.items()}


def _identified(text: str, languages: Sequence[str]) -> dict[str, float]:
    identifier, codes = _identifier()
    scores: dict[str | None, float] = {}
    for label, score in identifier.rank(text):  # the likeliest come first
        scores.setdefault(codes[label], score)
        scores.setdefault(modelled_as(codes[label]), score)
    names = {code: code if code in scores else modelled_as(code) for code in languages}
    unknown = max(scores.values()) + UNIDENTIFIABLE * sqrt(len(text.encode()))
    return {code: scores.get(name, unknown) if name else unknown for code, name in names.items()}


@cache
def is_identifiable(language: str) -> bool:
    known = {*_identifier()[1].values(), *_TABLE["letters"]}
    return language in known or modelled_as(language) in {*map(modelled_as, known)} - {None}


def _of_letters(text: str, language: str) -> float:
    """Return the logarithm of a text's probability, from how often it has a few letters."""
    shares = _TABLE["letters"][modelled_as(language)]
    rest = 1 - sum(shares.values())
    return sum(log(shares.get(letter, rest)) for letter in text if letter.isalpha())


def likeliest(text: str, languages: Sequence[str]) -> str | None:
    """Return one of the languages, unless there are several and the text is too short to tell."""
    if len(languages) == 1:
        return languages[0]
    found = likelihoods(text, languages) if sum(map(str.isalpha, text)) >= LEAST_LETTERS else {}
    return max(found, key=found.__getitem__, default=None)


@cache
def _identifier() -> tuple[Any, dict[str, str]]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    return identifier, {label: iso_639_3(label) or label for label in identifier.labels}
