"""Languages as the web page prints them, and as people type them."""

from iso639 import Lang, is_language, iter_langs

from scriptid.errors import UsageError
from scriptid.exports.catalogue.languages import iso_639_3

PERIODS = ("ancient", "classical", "old", "middle", "modern")


def language_name(code: str) -> str:
    """Return ISO's name without its qualifier, as "Ancient Greek" for "Ancient Greek (to 1453)"."""
    return Lang(code).name.partition(" (")[0] if is_language(code) else code


def language_codes(typed: str) -> list[str]:
    """Return the ISO 639-3 codes that a name or a code means.

    A name covers the language's periods, as "Greek" does, and its varieties, as "Norwegian" does.
    """
    name = typed.strip().casefold()
    names = {name, *(f"{period} {name}" for period in PERIODS)}
    codes = {iso_639_3(name)}
    if len(name) > 3 or codes == {None}:  # else it is a code, though some language has it as name
        codes |= {each.pt3 for each in iter_langs() if _bare_name(each) in names}
    languages = [Lang(code) for code in codes if code]
    if not languages:
        advice = "Try a name or a code: Hindi, hin, hi."
        raise UsageError(f"There is no language named {typed!r}. {advice}")
    varieties = [variety for language in languages for variety in language.individuals()]
    return sorted({language.pt3 for language in (*languages, *varieties)})


def _bare_name(language: Lang) -> str:
    return language.name.partition(" (")[0].casefold()
