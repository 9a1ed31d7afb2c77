"""The languages of each script and their Tesseract models, as `languages.toml` lists them."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from iso639 import Lang, is_language

from scriptid.exports.catalogue.languages import OBSOLETE, iso_639_3, scripts_of
from scriptid.recognition.routes import Route, RouteTable

_TABLE = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
LETTER_SHARES = _TABLE["letters"]  # by language and letter
_BY_SCRIPT = {script: tuple(codes.split()) for script, codes in _TABLE["languages"].items()}
_WITH_MODEL = {code for codes in _BY_SCRIPT.values() for code in codes}
_LISTED_UNDER = {"Aran": "Arab", "Hani": "Hant"}  # scripts that the table has no entry for
_PARENT_SCRIPT = {"Latf": "Latn", "Aran": "Arab", "Hans": "Hani", "Hant": "Hani"}


def languages_of(script: str) -> tuple[str, ...]:
    """Return the script's languages that Tesseract has models for, the commonest first."""
    return _BY_SCRIPT.get(_LISTED_UNDER.get(script, script), ())


def language_named(name: str) -> str | None:
    """Return the ISO 639-3 code for any ISO or MARC code, an English name, or a model's name."""
    name = name.lower()
    for by_language in _TABLE["models"].values():
        for language, models in by_language.items():
            if name in models:
                return language
    # ISO has given most of MARC's old codes to small languages, which have no model.
    if name in OBSOLETE and (meant := iso_639_3(OBSOLETE[name])) and modelled_as(meant):
        return meant
    return iso_639_3(name)


@cache
def modelled_as(language: str) -> str | None:
    """Return the language of the table whose model reads this one, such as `nor` for `nob`."""
    macrolanguage = Lang(language).macro() if is_language(language, "pt3") else None
    codes = [language, macrolanguage.pt3] if macrolanguage else [language]
    codes = [_TABLE["read_as"].get(code, code) for code in codes]
    return next((code for code in codes if code in _WITH_MODEL), None)


def written_in(script: str, languages: Sequence[str]) -> tuple[str, ...]:
    """Return those of the languages that text in this script may be in.

    Sanskrit can be written in Latin letters, but beside it they are far likelier to be English. So
    a language that has a model counts only for that model's scripts.
    """
    parent = _PARENT_SCRIPT.get(script, script)
    of_script = languages_of(script) + languages_of(parent)

    def is_written(code: str) -> bool:
        if modelled_as(code) in of_script:
            return True
        if code in _WITH_MODEL:
            return False
        return not {script, parent}.isdisjoint(scripts_of(code, False) or ())

    return tuple(filter(is_written, languages))


def language_route(route: Route, script: str, language: str) -> Route | None:
    """Return the route with its language's model in place of its script's, if there is one."""
    language = modelled_as(language) or language
    if language not in languages_of(script):
        return None
    unless_listed = [] if script == "Latf" else [language]  # the usual models know no Fraktur
    models = (
        _TABLE["models"].get(_LISTED_UNDER.get(script, script), {}).get(language, unless_listed)
    )
    if not models:
        return None
    names = tuple(f"{name}_vert" if route.vertical else name for name in models)
    return replace(route, model=names, package=f"tesseract-ocr-{names[-1].replace('_', '-')}")


def language_routes(route: Route, script: str) -> list[Route]:
    """Return the routes of all the languages that a script's route may give way to."""
    languages = languages_of(script) if route.is_stock else ()
    return [*filter(None, (language_route(route, script, language) for language in languages))]


def routes_with_languages(table: RouteTable) -> Iterator[Route]:
    """Yield every route that a page could take."""
    yield from table.routes
    for script in _BY_SCRIPT:
        for route in {table.find(script, False, is_vertical) for is_vertical in (False, True)}:
            yield from language_routes(route, script)
