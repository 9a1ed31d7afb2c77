"""Reads the scripts and languages out of a cataloguer's note in field 546."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from scriptid.exports.catalogue.languages import (
    is_language_name,
    script_named,
    without_accents,
)

# One or two capitalised words, or one of the scripts that cataloguers write in lower case
_NAME = r"(?:[A-Z][a-z]+(?: [A-Z][a-z]+)?|roman|gothic|black[ -]?letter)"
_NAMES = rf"(?:{_NAME}(?:,? and |, | or ))*{_NAME}"
# As in "Telugu script", or in "Panjabi (Devanagari)"
_NAMED_AS_SCRIPTS = re.compile(
    rf"({_NAMES}) (?:scripts?|alphabets?|characters|letters?|type)\b|\(({_NAMES})\)"
)
_ROMANISED = re.compile(r"\b(?:romani[sz]|in roman\b)", re.IGNORECASE)
# "Arabic numerals" says nothing of the script, and "translated from Greek" nothing of the item.
_NUMERALS = re.compile(r"\w+ (?:numerals|numbers|figures|digits|notation)\b", re.IGNORECASE)
_ORIGINAL = re.compile(r"\btranslat\w+ from\b[^;.]*", re.IGNORECASE)
_END_OF_CLAUSE = re.compile(r";|\. (?=[A-Z])|, (?!and |or )(?=[a-z])|(?=\b(?:with|and some) )")
# A clause with one of these words is about a part of the item.
_ABOUT_A_PART = re.compile(
    r"\b(?:also|with|some|few|occasional\w*|part\w*|includ\w+|added|parallel|cover|titles?|t\.p"
    r"|prefa\w+|introduct\w+|summar\w+|abstracts?|quot\w+|passages?|notes?|gloss\w+|margin\w+"
    r"|colophons?|captions?|index\w*|append\w+|contents)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class LanguageNote:
    """What a note says: scripts by their codes, and languages by the names that it uses."""

    scripts: tuple[str, ...]  # of the text as a whole
    minor_scripts: tuple[str, ...]  # of a title page, quotations and the like
    languages: tuple[str, ...]


@lru_cache(4096)
def read_note(text: str) -> LanguageNote:
    """Read a subfield $a, such as "Sanskrit in Telugu script; title page also romanized".

    A name that both a language and a script have is the language, unless it is in brackets or a
    word such as "script" follows it.
    """
    scripts: list[str] = []
    minor_scripts: list[str] = []
    languages: list[str] = []
    for clause in _END_OF_CLAUSE.split(_ORIGINAL.sub("", _plain(text))):
        found = ["Latn"] if _ROMANISED.search(clause) else []
        for before_noun, in_brackets in _NAMED_AS_SCRIPTS.findall(clause):
            found += read_scripts(before_noun or in_brackets)
        for name in _names(_NAMED_AS_SCRIPTS.sub("", clause)):
            if is_language_name(name):
                languages.append(name)
            else:
                found += read_scripts(name)
        if _ABOUT_A_PART.search(clause):
            minor_scripts += found
        else:
            scripts += found
    return LanguageNote(tuple(scripts), tuple(minor_scripts), tuple(languages))


@lru_cache(4096)
def read_scripts(text: str) -> tuple[str, ...]:
    """Read a subfield $b, where each name is that of a script."""
    text = _plain(text)
    codes = map(script_named, _names(text[:1].upper() + text[1:]))
    # Codes with a Z are for no script in particular, such as that for unwritten documents.
    return tuple(code for code in codes if code and not code.startswith("Z"))


def _plain(text: str) -> str:
    """Return a note without accents, and without its mentions of numerals."""
    return _NUMERALS.sub("", without_accents(text))


def _names(text: str) -> Iterator[str]:
    """Yield each capitalised name, or its words if it names nothing as a whole."""
    for name in re.findall(_NAME, text):
        words = [name] if script_named(name) or is_language_name(name) else name.split()
        yield from (word for word in words if len(word) > 2)  # not "In", "An" and the like
