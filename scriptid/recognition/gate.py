"""The quality gate: which lines of a reading are good enough to publish.

An engine is sure of a word or two even in a manuscript, and unsure of one in clean print. So lines
are judged in stretches, and a stretch passes if its letters are on average sure enough.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from scriptid.transcripts import TextLine, Transcript

# The least mean confidence of a stretch. docs/hard-pages.md has the pages that these come from.
FOR_PRINT = 0.6
FOR_HANDWRITING = 0.7  # where the page or its document looks handwritten
# A line gains its number of letters, times the margin of its confidence over the gate. It costs
# this much to start or end a stretch inside a page, which is about the gain of half a clean line.
CHANGE = 10.0
LEAST_GOOD_SHARE = 0.25  # of a page's letters. Less is a stamp or a heading on an unreadable page


def judged(transcript: Transcript, gate: float) -> Transcript:
    """Judge all of a transcript's lines anew. Return it with its status, and the bad withheld."""
    lines = sorted([*transcript.lines, *transcript.withheld], key=lambda line: line.order)
    if not lines:
        return replace(transcript, gate=gate)
    passes = _good_stretches(lines, gate)
    if _letters([*compress(lines, passes)]) < LEAST_GOOD_SHARE * _letters(lines):
        passes = [line.confidence is None for line in lines]
    return replace(
        transcript,
        lines=tuple(compress(lines, passes)),
        withheld=tuple(line for line, is_good in zip(lines, passes, strict=True) if not is_good),
        status="read" if any(passes) else "unreadable",
        gate=gate,
    )


def _good_stretches(lines: Sequence[TextLine], gate: float) -> list[bool]:
    """Say of each line whether it is published, so that gains less costs are highest.

    This is Viterbi's method. A line with no confidence is always published.
    """
    # The best total so far, for a line that is withheld and for one that is published
    totals = [(0.0, 0.0)]
    for line in lines:
        withheld, published = totals[-1]
        gain = 0 if line.confidence is None else (line.confidence - gate) * len(line.text)
        if_withheld = max(withheld, published - CHANGE)
        if_published = max(published, withheld - CHANGE) + gain
        totals.append((if_withheld, if_published))
    passes = []  # from the last line to the first
    advantage = 0.0  # of publishing a line, given what becomes of the next
    for withheld, published in reversed(totals[1:]):
        passes.append(published + advantage >= withheld)
        advantage = CHANGE if passes[-1] else -CHANGE
    pairs = zip(lines, reversed(passes), strict=True)
    return [is_good or line.confidence is None for line, is_good in pairs]


def _letters(lines: Sequence[TextLine]) -> int:
    return sum(len(line.text) for line in lines)
