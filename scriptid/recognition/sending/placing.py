"""Puts the text of a whole page on its lines."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate, groupby

from scriptid.recognition.reading.assembly import UNSPACED
from scriptid.recognition.sending.answers import characters_in
from scriptid.records import Region

_WORD = re.compile(r"\S+\s*")
# Where no spaces part words, a line may break before any letter, but not before a mark.
_CLUSTER = re.compile(r"\S[^\w\s]*\s*")


def placed(text: str, lines: Sequence[Region]) -> list[str]:
    """Return each line's text.

    If the text has as many lines as the page, they are paired. Otherwise its paragraphs are paired
    with the page's blocks, and if they differ too, the words are spread over all lines.
    """
    paragraphs = re.split(r"\n\s*\n", text)
    blocks = [[*block] for _, block in groupby(lines, lambda line: line.parent)]
    if len(_rows(text)) == len(lines) or len(paragraphs) != len(blocks):
        return _in_block(text, lines)
    pairs = zip(paragraphs, blocks, strict=True)
    return [row for paragraph, block in pairs for row in _in_block(paragraph, block)]


def _in_block(text: str, lines: Sequence[Region]) -> list[str]:
    """Pair the text's rows with the lines, or else share it out by the lines' lengths."""
    if len(rows := _rows(text)) == len(lines):
        return rows
    if lines[0].script in UNSPACED:
        pieces = _CLUSTER.findall("".join(rows))
    else:
        pieces = _WORD.findall(" ".join(rows))
    line_ends = [*accumulate(map(characters_in, lines))]
    scale = line_ends[-1] / max(sum(map(len, pieces)), 1)
    texts = [""] * len(lines)
    for piece, end in zip(pieces, accumulate(map(len, pieces)), strict=True):
        middle = (end - len(piece) / 2) * scale
        texts[min(bisect(line_ends, middle), len(lines) - 1)] += piece
    return [each.strip() for each in texts]


def _rows(text: str) -> list[str]:
    return [" ".join(row.split()) for row in text.split("\n") if row.strip()]
