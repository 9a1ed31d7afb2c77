"""The languages of each script, their Tesseract models, and how likely a text is in each."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import sqrt
from pathlib import Path
from typing import Any

from scriptid.exports.catalogue.languages import iso_639_3, scripts_of
from scriptid.recognition.routes import Route, RouteTable

_TABLE = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
_LANGUAGES = {script: tuple(codes.split()) for script, codes in _TABLE["languages"].items()}
_LISTED_AS = {"Aran": "Arab", "Hani": "Hant"}
_PLAIN = {"Latf": "Latn", "Aran": "Arab", "Hans": "Hani", "Hant": "Hani"}
# The identifier's names for languages that the table has under another
_IDENTIFIED_AS = {
    "tgl": "fil",
    "kur": "kmr",
    "nno": "nor",
    "hbo": "heb",
    "arz": "ara",
    "ary": "ara",
}
LEAST_LETTERS = 12  # of a text whose language can be told
_OLD_LETTERS = str.maketrans({"\u017f": "s"})  # long s


def languages_of(script: str) -> tuple[str, ...]:
    return _LANGUAGES.get(_LISTED_AS.get(script, script), ())


def language_of_model(name: str) -> str | None:
    """Return the language for a name that users of Tesseract know, such as `chi_sim` or `frk`."""
    named = (pair for models in _TABLE["models"].values() for pair in models.items())
    return next((language for language, names in named if name.lower() in names), None)


def written_in(script: str, languages: Sequence[str]) -> tuple[str, ...]:
    """Return those of the languages that a script may stand for.

    Sanskrit can be written in Latin letters, but beside it they are far likelier to be English. So
    a language that has a model counts only for that model's scripts.
    """
    plain = _PLAIN.get(script, script)
    modelled = {code for codes in _LANGUAGES.values() for code in codes}
    own = [code for code in languages if code in languages_of(script) + languages_of(plain)]
    others = [code for code in languages if code not in modelled]
    return tuple(own or [c for c in others if {script, plain} & (scripts_of(c, False) or set())])


def language_route(route: Route, script: str, language: str) -> Route | None:
    """Return the route with its language's model in place of its script's, if there is one."""
    if language not in languages_of(script):
        return None
    models = _TABLE["models"].get(_LISTED_AS.get(script, script), {}).get(language)
    if script == "Latf" and not models:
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
    """Return log-odds against the likeliest, for those of the languages that can be identified."""
    identifier, codes = _identifier()
    scores: dict[str, float] = {}
    for label, score in identifier.rank(text.translate(_OLD_LETTERS)):  # the likeliest come first
        if codes[label] in languages:
            scores.setdefault(codes[label], score)
    # Dividing by the root of the length calibrates them, as the library does for probabilities.
    best, scale = max(scores.values(), default=0), sqrt(len(text.encode()) or 1)
    return {code: (score - best) / scale for code, score in scores.items()}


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
    codes = {label: iso_639_3(label) or label for label in identifier.labels}
    return identifier, {label: _IDENTIFIED_AS.get(code, code) for label, code in codes.items()}
