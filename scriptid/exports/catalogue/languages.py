"""The scripts that a catalogue's language or script stands for."""

import re
from contextlib import suppress
from functools import cache

from babel import Locale
from babel.core import get_global

from scriptid.errors import UsageError
from scriptid.scripts import parse_script

INDIC = "Deva Beng Gujr Guru Orya Taml Telu Knda Mlym Gran Shrd Newa Nand"
# Languages that are or were written in more than today's usual script, or that CLDR gives none
ALSO = {
    "sa": f"{INDIC} Tibt Sinh Latn",
    "pi": "Deva Sinh Mymr Thai Khmr Laoo Latn",
    "pra": INDIC,
    "kok": "Knda Latn Mlym",
    "mr": "Modi",
    "mai": "Tirh Beng",
    "mni": "Beng Mtei",
    "sat": "Olck Deva Beng Orya Latn",
    "tcy": "Knda",
    "bho": "Kthi",
    "ne": "Newa",
    **dict.fromkeys(("pa", "lah"), "Guru Arab"),
    **dict.fromkeys(("ks", "sd", "doi"), "Arab Deva"),
    **dict.fromkeys(("sr", "bs", "sh", "ro", "be"), "Latn Cyrl"),
    **dict.fromkeys(("az", "kk", "ky", "uz", "tk", "tt", "tg", "ug", "ku"), "Latn Cyrl Arab"),
    **dict.fromkeys(("tr", "ms", "ha", "sw", "so"), "Latn Arab"),
    **dict.fromkeys(("ota", "chg"), "Arab"),
    **dict.fromkeys(("jrb", "jpr"), "Hebr"),
    "lad": "Hebr Latn",
    "arc": "Hebr Syrc",
    "mn": "Mong Cyrl",
    "mnc": "Mong",
    "jv": "Java Latn Arab",
    "ban": "Bali Latn",
    "cu": "Cyrl Glag",
    "grc": "Grek",
    **dict.fromkeys(("zh", "lzh", "yue", "ja", "ko", "vi"), "Hani"),
    **dict.fromkeys(("iu", "cr", "oj"), "Cans Latn"),
    **dict.fromkeys(("ang", "enm", "fro", "frm", "gmh", "goh", "dum", "non", "sga", "mga"), "Latn"),
}
# MARC 21's codes for scripts, from fields 066 and 880
MARC = {"(3": "Arab", "(4": "Arab", "(B": "Latn", "(N": "Cyrl", "(Q": "Cyrl", "(S": "Grek"}
MARC |= {"(2": "Hebr", "$1": "Hani Jpan Kore"}
# Names that catalogues use, and CLDR has otherwise
OLDER_NAMES = {"bengali": "bn", "oriya": "or", "panjabi": "pa", "sinhalese": "si", "farsi": "fa"}
OLDER_NAMES |= {"uighur": "ug", "pushto": "ps", "church slavonic": "cu", "ethiopic": "gez"}
SAYS_NOTHING = {"und", "mul", "mis", "zxx", "zyyy", "zzzz", "unknown", "undetermined", "multiple"}


def split(cell: str) -> list[str]:
    """Return a cell's entries. MARC may run codes together, as in `engsan`."""
    entries = [entry.strip() for entry in re.split(r"[,;|/+&]|\band\b", cell) if entry.strip()]
    parts = list[str]()
    for entry in entries:
        codes = re.findall(r"\S{1,4}" if " " in entry else "...?", entry)
        is_run = not _language(entry) and all(_language(c) or c in SAYS_NOTHING for c in codes)
        parts += codes if is_run and "".join(codes) == entry.replace(" ", "") else [entry]
    return parts


@cache
def scripts_of(entry: str, is_script: bool) -> frozenset[str] | None:
    """Return the scripts that agree with an entry, none if it says nothing, or None if unknown."""
    if entry.lower() in SAYS_NOTHING:
        return frozenset()
    if entry in MARC:
        return frozenset(MARC[entry].split())
    with suppress(UsageError):
        if is_script:
            return frozenset([parse_script(entry)])
    code, *subtags = re.split("[-_]", entry)
    if not (language := _language(entry) or _language(code)):
        return None
    with suppress(UsageError, StopIteration):
        return frozenset([parse_script(next(tag for tag in subtags if len(tag) == 4))])
    usual = get_global("likely_subtags").get(language, "").split("_")[1:2]
    return frozenset([*usual, *ALSO.get(language, "").split()]) or None


def _language(entry: str) -> str | None:
    key = entry.lower()
    code = _names().get(key) or get_global("language_aliases").get(key, key).partition("_")[0]
    return code if code in ALSO or code in get_global("likely_subtags") else None


@cache
def _names() -> dict[str, str]:
    """Names of three letters or fewer would hide codes: Ga is not `ga`."""
    named = Locale("en").languages.items()
    return {n.lower(): code.partition("_")[0] for code, n in named if len(n) > 3} | OLDER_NAMES
