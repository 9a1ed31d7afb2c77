"""The scripts that a catalogue's language or script stands for."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from unicodedata import combining, normalize

from babel import Locale
from babel.core import get_global
from iso639 import Lang, is_language, iter_langs

from scriptid.errors import UsageError
from scriptid.scripts import VARIANTS, parse_script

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
# Names in MARC's list of languages, or in common use, that neither ISO nor CLDR has
OTHER_NAMES = {"Farsi": "fa", "Ethiopic": "gez", "Syriac, Modern": "syr", "Raeto-Romance": "rm"}
OTHER_NAMES |= {"Moldavian": "ro", "Provençal": "pro", "Greek, Classical": "grc"}
# Codes that MARC has withdrawn, and old records still have. ISO has given most to other languages.
OBSOLETE = {
    **{"cam": "khm", "esp": "epo", "eth": "gez", "far": "fao", "fri": "fry", "gae": "gla"},
    **{"gag": "glg", "gal": "orm", "gua": "grn", "int": "ina", "iri": "gle", "kus": "kos"},
    **{"lan": "oci", "lap": "sme", "max": "glv", "mla": "mlg", "mol": "rum", "sao": "smo"},
    **{"scc": "srp", "scr": "hrv", "sho": "sna", "snh": "sin", "sso": "sot", "swz": "ssw"},
    **{"tag": "tgl", "taj": "tgk", "tar": "tat", "tru": "chk", "tsw": "tsn"},
}
# Cataloguers call blackletter Gothic. The alphabet of the Goths is found through its language.
_BLACKLETTER = re.compile("gothic|black[ -]?letter", re.IGNORECASE)
SAYS_NOTHING = {"und", "mul", "mis", "zxx", "zyyy", "zzzz", "unknown", "undetermined", "multiple"}
SAYS_NOTHING |= {"multiple languages", "miscellaneous languages", "no linguistic content"}
_SEPARATOR = re.compile(r"[;|/+&\n]|\band\b")
_SCRIPT_WORD = re.compile(r"\s+(?:scripts?|alphabets?|characters|letters)$", re.IGNORECASE)


@lru_cache(4096)
def split(cell: str) -> tuple[str, ...]:
    """Return a cell's entries. A name may hold a comma, and MARC may run codes together."""
    entries: list[str] = []
    for listed in _SEPARATOR.split(cell):
        parts = [part.strip() for part in listed.split(",") if part.strip()]
        while parts:
            is_inverted = len(parts) > 1 and _name_key(" ".join(parts[:2])) in _names()
            entries += [", ".join(parts[:2])] if is_inverted else _codes_in(parts[0])
            del parts[: 1 + is_inverted]
    return tuple(entries)


def _codes_in(entry: str) -> list[str]:
    """Cut `engsan` or `Deva Latn` into codes, and leave a name whole."""
    if scripts_of(entry, False) is not None:
        return [entry]
    if " " in entry:
        parts = entry.split()
        return parts if all(scripts_of(part, False) is not None for part in parts) else [entry]
    parts = re.findall("...?", entry) if entry.islower() or entry.isupper() else []
    codes = [part.lower() for part in parts]
    is_run = "".join(parts) == entry and all(c in OBSOLETE or is_language(c, "pt2b") for c in codes)
    return parts if is_run else [entry]


@lru_cache(4096)
def scripts_of(entry: str, is_script: bool) -> frozenset[str] | None:
    """Return the scripts that agree with an entry, none if it says nothing, or None if unknown.

    `is_script` settles a name such as Tamil, which both a script and a language have.
    """
    if entry.lower() in SAYS_NOTHING:
        return frozenset()
    if entry in MARC:
        return frozenset(MARC[entry].split())
    code, *subtags = re.split("[-_]", entry)
    language = _language(entry) or _language(code)
    if (is_script or not language) and (script := script_named(entry)):
        return frozenset([script])
    if not language:
        return None
    if script := next((script_named(tag) for tag in subtags if len(tag) == 4), None):
        return frozenset([script])
    usual = get_global("likely_subtags").get(language, "").split("_")[1:2]
    return frozenset([*usual, *ALSO.get(language, "").split()]) or None


@lru_cache(4096)
def script_named(name: str) -> str | None:
    name = _SCRIPT_WORD.sub("", without_accents(name).rstrip(". "))
    with suppress(UsageError):
        return "Latf" if _BLACKLETTER.fullmatch(name) else parse_script(name)
    return None


def is_language_name(name: str) -> bool:
    return len(name) > 3 and _language(name) is not None


def broad(script: str) -> str:
    """Return the script of which this is a variant, such as Latin for Fraktur, or else itself."""
    return next((code for code, variants in VARIANTS.items() if script in variants), script)


def without_accents(text: str) -> str:
    return "".join(letter for letter in normalize("NFKD", text) if not combining(letter))


def iso_639_3(entry: str) -> str | None:
    """Return the code of a language, given by any of its codes or English names."""
    if entry.lower() in SAYS_NOTHING:
        return None
    if is_language(entry.lower(), ("pt1", "pt2b", "pt3")):
        return Lang(entry.lower()).pt3 or None
    code = _language(entry) or _language(re.split("[-_]", entry)[0]) or ""
    return Lang(code).pt3 or None if is_language(code, ("pt1", "pt3")) else None


def _language(entry: str) -> str | None:
    """Return CLDR's code, by which the scripts are listed."""
    key = entry.lower()
    if len(key) > 3:
        key = _names().get(_name_key(entry), key)
    code = get_global("language_aliases").get(key, key).partition("_")[0]
    return code if code in ALSO or code in get_global("likely_subtags") else None


def _name_key(name: str) -> str:
    """Make `Greek, Ancient (to 1453)` the same as `Ancient Greek`."""
    letters = normalize("NFKD", re.sub(r"\(.*?\)", "", name.lower())).encode("ascii", "ignore")
    return " ".join(sorted({*re.findall("[a-z]+", letters.decode())} - {"language", "languages"}))


@cache
def _names() -> dict[str, str]:
    in_marc = (language for language in iter_langs() if language.pt2b)
    named = {
        name: one.pt1 or one.pt2b for one in in_marc for name in (one.name, *one.other_names())
    }
    named |= {name: code.partition("_")[0] for code, name in Locale("en").languages.items()}
    return {_name_key(name): code for name, code in (named | OTHER_NAMES).items()}
