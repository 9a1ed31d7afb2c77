"""Languages as the web page prints them, and as people type them."""

from iso639 import Lang, is_language, iter_langs

from scriptid.errors import UsageError
from scriptid.exports.catalogue.languages import LONGEST_CODE, iso_639_3
from scriptid.exports.language_codes import short_name

PERIODS = ("ancient", "classical", "old", "middle", "modern")


def language_name(code: str) -> str:
    """Return a language's English name, or its code if ISO 639 does not have that."""
    return short_name(Lang(code)) if is_language(code) else code


def language_codes(typed: str) -> list[str]:
    """Return the ISO 639-3 codes that a name or a code means.

    A name covers the language's periods, as "Greek" does, and its varieties, as "Norwegian" does.
    """
    name = typed.strip().casefold()
    names = {name, *(f"{period} {name}" for period in PERIODS)}
    code = iso_639_3(name)
    codes = {code}
    # A code is taken as that, even if some other language has the same letters as its name.
    is_code = code is not None and len(name) <= LONGEST_CODE
    if not is_code:
        codes |= {each.pt3 for each in iter_langs() if short_name(each).casefold() in names}
    languages = [Lang(each) for each in codes if each]
    if not languages:
        advice = "Try a name or a code: Hindi, hin, hi."
        raise UsageError(f"There is no language named {typed!r}. {advice}")
    varieties = [variety for language in languages for variety in language.individuals()]
    return sorted({language.pt3 for language in (*languages, *varieties)})
