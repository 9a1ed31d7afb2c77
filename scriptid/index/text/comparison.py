"""Finds the scripts of a text, and compares them with those that were seen in the page's image."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from fontTools.unicodedata import script as unicode_script

from scriptid.records import Share
from scriptid.scripts import NO_SCRIPT, NO_TEXT, UNKNOWN

# Text and image agree if they have half of their writing in common. An image's shares count whole
# lines, so a right text may well have many words in a script that they do not show.
LEAST_OVERLAP = 0.5
# Text may lack a small second script, but not one with this share of the image.
LARGE_SHARE = 0.3
TRACE = 0.1  # a script with less than this part of its share of the image counts as lacking
# Japanese and Korean mix Han with letters of their own. A stray few do not make Chinese either one.
OWN_LETTERS = 0.05

# Unicode's script for each style that can be seen in an image, but not in text.
_IN_UNICODE = {
    **{"Latf": "Latn", "Latg": "Latn", "Aran": "Arab", "Cyrs": "Cyrl", "Geok": "Geor"},
    **{"Hans": "Hani", "Hant": "Hani", "Syre": "Syrc", "Syrj": "Syrc", "Syrn": "Syrc"},
}
_MIXED_WITH_HAN = {"Hira": "Jpan", "Kana": "Jpan", "Hang": "Kore"}


def scripts_of_text(text: str) -> tuple[Share, ...]:
    """Return each script's share of a text, largest first. Wide letters like Han count twice."""
    widths: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if script := _script_of(character):
            widths[script] += count * (2 if unicodedata.east_asian_width(character) == "W" else 1)
    host = max("Jpan", "Kore", key=widths.__getitem__)  # the script that any Han may belong to
    if widths[host] > OWN_LETTERS * (widths[host] + widths["Hani"]):
        widths[host] += widths.pop("Hani", 0)
    total = widths.total()
    return tuple(Share(script, width / total) for script, width in widths.most_common() if width)


def can_be_checked(image: Sequence[Share]) -> bool:
    """Say whether most of a page's image is in scripts that Unicode has."""
    return sum(_in_unicode(image).values()) > LEAST_OVERLAP


def disagree(image: Sequence[Share], text: Sequence[Share]) -> bool:
    """Say whether a page's text is in other scripts than its image.

    That is so if they have too little in common, or if the text lacks a script that is large in the
    image.
    """
    shown = _in_unicode(image)
    written = _in_unicode(text)
    overlap = sum(min(share, written[script]) for script, share in shown.items())
    if overlap < LEAST_OVERLAP * sum(shown.values()):
        return True
    return any(
        share >= LARGE_SHARE and written[script] < TRACE * share for script, share in shown.items()
    )


@cache
def _script_of(character: str) -> str | None:
    """Return the script of a letter or mark, or None for digits, punctuation and shared marks."""
    category = unicodedata.category(character)
    is_private_use = category == "Co"
    if is_private_use or character == "\N{REPLACEMENT CHARACTER}":
        return UNKNOWN  # what a font with an encoding of its own leaves in a PDF
    script = unicode_script(character)
    is_letter = category[0] in "LM" and script not in {NO_SCRIPT, "Zinh"}
    return _MIXED_WITH_HAN.get(script, script) if is_letter else None


def _in_unicode(shares: Iterable[Share]) -> defaultdict[str, float]:
    """Add up shares by Unicode's scripts, leaving out those that it cannot encode."""
    merged = defaultdict[str, float](float)
    for part in shares:
        is_private = part.script.startswith(("Qaa", "Qab"))
        if part.script not in {NO_TEXT, NO_SCRIPT, UNKNOWN} and not is_private:
            merged[_IN_UNICODE.get(part.script, part.script)] += part.share
    return merged
