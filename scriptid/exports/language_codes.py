"""An ISO 639-3 code as each format spells it."""

from functools import cache

from iso639 import Lang, is_language

# PAGE has a closed list of the languages with a code of two letters. These names differ from ISO's.
_PAGE_SPELLINGS = {
    "ab": "Abkhaz",
    "cu": "Old Church Slavonic",
    "el": "Greek",
    "ff": "Fula",
    "gd": "Gaelic",
    "gn": "Guaraní",
    "ii": "Nuosu",
    "kj": "Kwanyama",
    "ky": "Kyrgyz",
    "li": "Limburgish",
    "mi": "Māori",
    "oj": "Ojibwe",
    "pi": "Pāli",
    "ps": "Pashto",
    "rn": "Kirundi",
    "sl": "Slovene",
}


@cache
def _iso_language(code: str | None) -> Lang | None:
    return Lang(code) if code and is_language(code, "pt3") else None


@cache
def language_tag(language: str | None, script: str | None) -> str:
    """Return a BCP 47 tag, such as `hi-Deva`, or `und-Deva` if the language is not known."""
    known = _iso_language(language)
    shortest_code = (known.pt1 or known.pt3) if known else "und"
    return f"{shortest_code}-{script}"


def page_language(language: str | None) -> str | None:
    """Return a language's name in PAGE XML's list, or None if the list lacks it."""
    known = _iso_language(language)
    if not known or not known.pt1 or known.pt1 == "sh":  # the list has no Serbo-Croatian
        return None
    return _PAGE_SPELLINGS.get(known.pt1) or short_name(known)


def short_name(language: Lang) -> str:
    """Return ISO's name without its qualifier, as "Ancient Greek" for "Ancient Greek (to 1453)"."""
    return language.name.partition(" (")[0]


def marc_language(language: str | None) -> str:
    """Return the ISO 639-2/B code, which catalogues use, or `und` if there is none.

    A language without its own code gets that of its macrolanguage, as Mandarin gets `chi`.
    """
    known = _iso_language(language)
    if not known:
        return "und"
    if known.pt2b:
        return known.pt2b
    macrolanguage = known.macro()
    return macrolanguage.pt2b if macrolanguage and macrolanguage.pt2b else "und"
