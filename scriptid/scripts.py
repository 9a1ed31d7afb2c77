"""ISO 15924 script codes, and the names that people use for them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache

from scriptid.errors import UsageError

NO_TEXT = "Zxxx"  # a blank page, or a picture
NO_SCRIPT = "Zyyy"  # text that shows no script, such as digits
UNKNOWN = "Zzzz"  # writing in a script that the model does not know

# The first name is the one that is shown.
NAMES = {
    "Latn": ("Latin", "Roman"),
    "Latf": ("Fraktur", "Blackletter"),
    "Cyrl": ("Cyrillic",),
    "Grek": ("Greek",),
    "Copt": ("Coptic",),
    "Armn": ("Armenian",),
    "Geor": ("Georgian",),
    "Hebr": ("Hebrew",),
    "Arab": ("Arabic", "Naskh"),
    "Aran": ("Nastaliq", "Nastaleeq"),
    "Syrc": ("Syriac",),
    "Thaa": ("Thaana",),
    "Ethi": ("Ethiopic", "Geez", "Amharic"),
    "Cher": ("Cherokee",),
    "Cans": ("Canadian Syllabics", "Canadian Aboriginal", "Syllabics"),
    "Mong": ("Mongolian",),
    "Deva": ("Devanagari", "Nagari"),
    "Beng": ("Bengali", "Bangla", "Assamese"),
    "Guru": ("Gurmukhi",),
    "Gujr": ("Gujarati",),
    "Orya": ("Odia", "Oriya"),
    "Taml": ("Tamil",),
    "Telu": ("Telugu",),
    "Knda": ("Kannada",),
    "Mlym": ("Malayalam",),
    "Sinh": ("Sinhala", "Sinhalese"),
    "Mtei": ("Meetei Mayek", "Meitei Mayek", "Meitei"),
    "Olck": ("Ol Chiki",),
    "Tibt": ("Tibetan",),
    "Thai": ("Thai",),
    "Laoo": ("Lao",),
    "Khmr": ("Khmer",),
    "Mymr": ("Myanmar", "Burmese"),
    "Java": ("Javanese",),
    "Bali": ("Balinese",),
    "Hans": ("Simplified Han", "Simplified Chinese"),
    "Hant": ("Traditional Han", "Traditional Chinese"),
    "Jpan": ("Japanese", "Hiragana", "Katakana", "Hira", "Kana", "Hrkt"),
    "Kore": ("Korean", "Hangul", "Hang"),
    "Hani": ("Han", "Chinese"),
    NO_TEXT: ("No text", "Blank"),
    NO_SCRIPT: ("No script", "Digits"),
    UNKNOWN: ("Unknown",),
}
# The scripts that the shipped model is trained on.
SCRIPTS = tuple(code for code in NAMES if code not in {"Hani", NO_TEXT, NO_SCRIPT, UNKNOWN})
# A search for one of these scripts also finds its variants.
VARIANTS = {"Latn": ("Latf",), "Arab": ("Aran",), "Hani": ("Hans", "Hant")}
_RIGHT_TO_LEFT = frozenset({"Hebr", "Arab", "Aran", "Syrc", "Thaa", "Syre", "Syrj", "Syrn"})
# Styles that ISO 15924 has and Unicode lacks, and the codes that it leaves to private use.
_MORE_CODES = re.compile("Cyrs|Geok|Latg|Syr[ejn]|Qaa[a-z]|Qab[a-x]")
_CLOSE_ENOUGH = 0.8  # how like the name of a rare script a misspelling must be to suggest it


def _key(name: str) -> str:
    """Return a name as it is looked up: in lower case, with only its letters and digits."""
    return "".join(filter(str.isalnum, name.casefold()))


_CODES = {_key(name): code for code, names in NAMES.items() for name in (code, *names)}


@cache
def _other_names() -> dict[str, str]:
    """Return the name, by its code, of each script that Unicode has and `NAMES` lacks."""
    from fontTools.unicodedata import Scripts

    named = Scripts.NAMES.items()
    return {code: name.replace("_", " ") for code, name in named if _key(code) not in _CODES}


@cache
def _usual_scripts() -> dict[str, str]:
    """Return the script that CLDR gives each language, by the `_key` of its English name."""
    from babel import Locale
    from babel.core import get_global

    locales = get_global("likely_subtags")  # such as "hi": "hi_Deva_IN"
    return {
        _key(name): locales[language].split("_")[1]
        for language, name in Locale("en").languages.items()
        if language in locales
    }


def parse_script(name: str) -> str:
    """Return the code for a code or an English name, in any letter case.

    Anything else raises a `UsageError`, which suggests what may have been meant.
    """
    key = _key(name)
    if code := _CODES.get(key):
        return code
    rare = {_key(text): code for code, other in _other_names().items() for text in (code, other)}
    if key in rare or _MORE_CODES.fullmatch(key.title()):
        return rare.get(key, key.title())
    if usual := _usual_scripts().get(key):
        raise UsageError(
            f"{name!r} names a language, and not a script. Did you mean {script_name(usual)}?"
        )
    close = [_CODES[near] for near in get_close_matches(key, _CODES)]
    close += [rare[near] for near in get_close_matches(key, rare, cutoff=_CLOSE_ENOUGH)]
    options = " or ".join(map(script_name, dict.fromkeys(close)))
    advice = f"Did you mean {options}?" if close else f"Use one of: {' '.join(NAMES)}."
    raise UsageError(f"There is no script named {name!r}. {advice}")


def all_scripts() -> list[str]:
    """Return the code of every script that has a name here or in Unicode, in the order of names."""
    return sorted([*NAMES, *_other_names()], key=english_name)


def english_name(code: str) -> str:
    """Return a script's name, such as "Devanagari", or its code if it has no name."""
    return NAMES[code][0] if code in NAMES else _other_names().get(code, code)


def script_name(code: str) -> str:
    """Return a script's name with its code, such as "Devanagari (Deva)", or else the code alone."""
    return code if (name := english_name(code)) == code else f"{name} ({code})"


def is_right_to_left(code: str) -> bool:
    if code in NAMES or code in _RIGHT_TO_LEFT:
        return code in _RIGHT_TO_LEFT
    from fontTools.unicodedata import script_horizontal_direction

    return script_horizontal_direction(code, "LTR") == "RTL"


def parse_scripts(names: str | Iterable[str]) -> tuple[str, ...]:
    """Return the sorted codes for several names, which a string separates with commas."""
    listed = names.split(",") if isinstance(names, str) else names
    return tuple(sorted({parse_script(name) for name in listed if name.strip()}))


def with_variants(code: str) -> tuple[str, ...]:
    """Return the codes that a search for `code` finds."""
    return (code, *VARIANTS.get(code, ()))


def variants_of(codes: Iterable[str]) -> list[str]:
    """Return the codes that a search for any of `codes` finds."""
    return [variant for code in codes for variant in with_variants(code)]
