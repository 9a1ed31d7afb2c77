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
# Unicode's CLDR gives each language its usual script today. These are, or were, written in others
# as well, or have none in CLDR.
MORE_SCRIPTS = {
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
MARC_SCRIPTS = {
    "(2": "Hebr",
    "(3": "Arab",
    "(4": "Arab",
    "(B": "Latn",
    "(N": "Cyrl",
    "(Q": "Cyrl",
    "(S": "Grek",
    "$1": "Hani Jpan Kore",
}
# Names in MARC's list of languages, or in common use, that neither ISO nor CLDR has
OTHER_NAMES = {
    "Farsi": "fa",
    "Ethiopic": "gez",
    "Syriac, Modern": "syr",
    "Raeto-Romance": "rm",
    "Moldavian": "ro",
    "Provençal": "pro",
    "Greek, Classical": "grc",
}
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
# Codes and names that stand for no particular language or script
SAYS_NOTHING = {
    *("und", "mul", "mis", "zxx", "zyyy", "zzzz", "unknown", "undetermined", "multiple"),
    *("multiple languages", "miscellaneous languages", "no linguistic content"),
}
LONGEST_CODE = 3  # letters of a language's code. Anything longer is a name
SCRIPT_CODE_LENGTH = 4
_SEPARATOR = re.compile(r"[;|/+&\n]|\band\b")
_SCRIPT_WORD = re.compile(r"\s+(?:scripts?|alphabets?|characters|letters)$", re.IGNORECASE)


@lru_cache(4096)
def split_cell(cell: str) -> tuple[str, ...]:
    """Return the languages or scripts that a cell or a subfield lists.

    A comma divides them, unless it is part of an inverted name such as "Greek, Ancient".
    """
    entries: list[str] = []
    for listed in _SEPARATOR.split(cell):
        parts = [part.strip() for part in listed.split(",") if part.strip()]
        while parts:
            first = parts.pop(0)
            if parts and _name_key(f"{first} {parts[0]}") in _codes_by_name():
                entries.append(f"{first}, {parts.pop(0)}")
            else:
                entries += _codes_in(first)
    return tuple(entries)


def _codes_in(entry: str) -> list[str]:
    """Cut `Deva Latn`, or `engsan` as old MARC records have it, into codes. Leave a name whole."""
    if _is_known(entry):
        return [entry]
    if " " in entry:
        words = entry.split()
        return words if all(map(_is_known, words)) else [entry]
    if not (entry.islower() or entry.isupper()):
        return [entry]
    codes = [entry[start : start + 3] for start in range(0, len(entry), 3)]
    return codes if all(_is_marc_language(code.lower()) for code in codes) else [entry]


def _is_known(entry: str) -> bool:
    return scripts_of(entry, is_script=False) is not None


def _is_marc_language(code: str) -> bool:
    return code in OBSOLETE or is_language(code, "pt2b")


@lru_cache(4096)
def scripts_of(entry: str, is_script: bool) -> frozenset[str] | None:
    """Return the scripts that agree with a language or script, given by any code or name.

    The set is empty for an entry that says nothing, such as `und`. None means that it is not known.
    `is_script` settles a name such as Tamil, which both a script and a language have.
    """
    if entry.lower() in SAYS_NOTHING:
        return frozenset()
    if entry in MARC_SCRIPTS:
        return frozenset(MARC_SCRIPTS[entry].split())
    code, *subtags = re.split("[-_]", entry)  # as in the tag sr-Latn
    language = _cldr_code(entry) or _cldr_code(code)
    if (is_script or not language) and (script := script_named(entry)):
        return frozenset([script])
    if not language:
        return None
    script_subtags = [subtag for subtag in subtags if len(subtag) == SCRIPT_CODE_LENGTH]
    if script_subtags and (script := script_named(script_subtags[0])):
        return frozenset([script])
    scripts = MORE_SCRIPTS.get(language, "").split()
    if likely_tag := get_global("likely_subtags").get(language):  # such as hi_Deva_IN
        scripts.append(likely_tag.split("_")[1])
    return frozenset(scripts) or None


@lru_cache(4096)
def script_named(name: str) -> str | None:
    """Return the code for a cataloguer's name of a script, such as "Tamil script.", or None."""
    name = _SCRIPT_WORD.sub("", without_accents(name).rstrip(". "))
    with suppress(UsageError):
        return "Latf" if _BLACKLETTER.fullmatch(name) else parse_script(name)
    return None


def is_language_name(name: str) -> bool:
    return len(name) > LONGEST_CODE and _cldr_code(name) is not None


def base_script(script: str) -> str:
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
    code = _cldr_code(entry) or _cldr_code(re.split("[-_]", entry)[0]) or ""
    if not is_language(code, ("pt1", "pt3")):
        return None
    return Lang(code).pt3 or None


def _cldr_code(entry: str) -> str | None:
    """Return CLDR's code for a language's name or code, or None unless its scripts are known."""
    key = entry.lower()
    if len(key) > LONGEST_CODE:
        key = _codes_by_name().get(_name_key(entry), key)
    code = get_global("language_aliases").get(key, key).partition("_")[0]
    return code if code in MORE_SCRIPTS or code in get_global("likely_subtags") else None


def _name_key(name: str) -> str:
    """Return a key that is the same for `Greek, Ancient (to 1453)` and for `Ancient Greek`."""
    without_brackets = re.sub(r"\(.*?\)", "", name.lower())
    in_ascii = normalize("NFKD", without_brackets).encode("ascii", "ignore").decode()
    words = set(re.findall("[a-z]+", in_ascii)) - {"language", "languages"}
    return " ".join(sorted(words))


@cache
def _codes_by_name() -> dict[str, str]:
    """Return the code for each English name of a language that is known, by its `_name_key`."""
    codes = {}
    for language in iter_langs():
        if language.pt2b:  # only those that MARC has
            for name in (language.name, *language.other_names()):
                codes[name] = language.pt1 or language.pt2b
    for cldr_code, name in Locale("en").languages.items():
        codes[name] = cldr_code.partition("_")[0]
    return {_name_key(name): code for name, code in (codes | OTHER_NAMES).items()}
