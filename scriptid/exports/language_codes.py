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
def _known(code: str | None) -> Lang | None:
    return Lang(code) if code and is_language(code, "pt3") else None


@cache
def language_tag(language: str | None, script: str | None) -> str:
    """Return a BCP 47 tag, such as `hi-Deva` or `und-Deva`."""
    known = _known(language)
    return f"{known.pt1 or known.pt3 if known else 'und'}-{script}"


def page_language(language: str | None) -> str | None:
    if not (known := _known(language)) or not known.pt1 or known.pt1 == "sh":
        return None
    return _PAGE_SPELLINGS.get(known.pt1) or known.name.partition(" (")[0]


def marc_language(language: str | None) -> str:
    """Return the ISO 639-2/B code, which catalogues use."""
    known = _known(language)
    return (known and (known.pt2b or ((macro := known.macro()) and macro.pt2b))) or "und"
