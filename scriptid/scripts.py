"""ISO 15924 script codes, and the names that people use for them."""

from collections.abc import Iterable
from difflib import get_close_matches

from scriptid.errors import UsageError

NO_TEXT, NO_SCRIPT, UNKNOWN = "Zxxx", "Zyyy", "Zzzz"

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
    "Jpan": ("Japanese",),
    "Kore": ("Korean", "Hangul"),
    "Hani": ("Han", "Chinese"),
    NO_TEXT: ("No text", "Blank"),
    NO_SCRIPT: ("No script", "Digits"),
    UNKNOWN: ("Unknown",),
}
SCRIPTS = tuple(code for code in NAMES if code not in {"Hani", NO_TEXT, NO_SCRIPT, UNKNOWN})
VARIANTS = {"Latn": ("Latf",), "Arab": ("Aran",), "Hani": ("Hans", "Hant")}
RIGHT_TO_LEFT = frozenset({"Hebr", "Arab", "Aran", "Syrc", "Thaa"})


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


_CODES = {_key(name): code for code, names in NAMES.items() for name in (code, *names)}


def parse_script(name: str) -> str:
    """Return the code for a code or an English name, in any letter case."""
    if code := _CODES.get(_key(name)):
        return code
    close = dict.fromkeys(_CODES[key] for key in get_close_matches(_key(name), _CODES))
    options = " or ".join(f"{NAMES[code][0]} ({code})" for code in close)
    advice = f"Did you mean {options}?" if close else f"Use one of: {' '.join(NAMES)}."
    raise UsageError(f"There is no script named {name!r}. {advice}")


def parse_scripts(names: str | Iterable[str]) -> tuple[str, ...]:
    """Return the sorted codes for several names, which a string separates with commas."""
    listed = names.split(",") if isinstance(names, str) else names
    return tuple(sorted({parse_script(name) for name in listed if name.strip()}))


def with_variants(code: str) -> tuple[str, ...]:
    """Return the codes that a search for `code` finds."""
    return (code, *VARIANTS.get(code, ()))
