"""Tells how likely a text is to be in each of some languages, which are ISO 639-3 codes."""

import re
from collections.abc import Sequence
from functools import cache
from math import log, sqrt
from typing import Any

from scriptid.exports.catalogue.languages import iso_639_3
from scriptid.recognition.reading.languages import LETTER_SHARES, modelled_as
from scriptid.recognition.reading.long_s import LONG_S

LEAST_LETTERS = 12  # of a text whose language can be told
UNIDENTIFIABLE_ODDS = -1.0
_VOWEL_POINTS = re.compile("[\u0591-\u05c7\u064b-\u0652]")  # of Hebrew and Arabic


def likeliest(text: str, languages: Sequence[str]) -> str | None:
    """Return the language that the text is most likely in, or None if it is too short to tell.

    This is for text that has been read already, such as a server's answer. A single candidate is
    returned unchecked.
    """
    if len(languages) == 1:
        return languages[0]
    odds = {} if is_too_short(text) else log_odds(text, languages)
    return max(odds, key=odds.__getitem__, default=None)


def is_too_short(text: str) -> bool:
    return sum(map(str.isalpha, text)) < LEAST_LETTERS


def log_odds(text: str, languages: Sequence[str]) -> dict[str, float]:
    """Return each language's log-odds against the likeliest of them, which has 0."""
    text = _VOWEL_POINTS.sub("", text).replace(LONG_S, "s")
    # Dividing by the root of the length calibrates scores, as the library does for probabilities.
    scale = sqrt(len(text.encode()) or 1)
    if len(languages) > 1 and all(modelled_as(code) in LETTER_SHARES for code in languages):
        scores = {code: _score_by_letters(text, code) for code in languages}
    else:
        scores = _scores_by_identifier(text, languages, scale)
    best = max(scores.values(), default=0)
    return {code: (score - best) / scale for code, score in scores.items()}


@cache
def is_identifiable(language: str) -> bool:
    """Say whether `log_odds` knows this language, or another that has the same model."""
    _, codes = _identifier()
    known = {*codes.values(), *LETTER_SHARES}
    model = modelled_as(language)
    return language in known or (model is not None and model in map(modelled_as, known))


def _scores_by_identifier(text: str, languages: Sequence[str], scale: float) -> dict[str, float]:
    """A language that py3langid does not know scores a little below the best that it does."""
    identifier, codes = _identifier()
    scores: dict[str, float] = {}
    for label, score in identifier.rank(text):  # the likeliest come first
        code = codes[label]
        scores.setdefault(code, score)
        scores.setdefault(modelled_as(code) or code, score)
    unknown = max(scores.values()) + UNIDENTIFIABLE_ODDS * scale
    return {
        code: scores.get(code, scores.get(modelled_as(code) or code, unknown)) for code in languages
    }


def _score_by_letters(text: str, language: str) -> float:
    """Return the logarithm of a text's probability, from how often it has a few letters."""
    shares = LETTER_SHARES[modelled_as(language)]
    rest = 1 - sum(shares.values())
    return sum(log(shares.get(letter, rest)) for letter in text if letter.isalpha())


@cache
def _identifier() -> tuple[Any, dict[str, str]]:
    """Return py3langid's identifier, and the ISO 639-3 code of each of its labels."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    return identifier, {label: iso_639_3(label) or label for label in identifier.labels}
