"""The languages that a document's fullest pages show, which then guide its other pages."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence

from scriptid.exports.pages import IndexedPage
from scriptid.transcripts import Transcript

Letters = Counter[tuple[str, str]]  # by script and language

MOST_SAMPLES = 3  # for each script of a document
PAGES_A_SAMPLE = 10  # a document gets one more sample for so many pages
LEAST_SHARE = 0.2  # of a script's letters, for a language to count as the document's


def letters_of(transcript: Transcript) -> Letters:
    """Count the published letters whose language is known."""
    letters = Letters()
    for line in transcript.lines:
        for part in line.words or [line]:
            if part.language:
                letters[part.script, part.language] += len(part.text)
    return letters


def languages_by_script(letters: Letters) -> dict[str, list[str]]:
    """Return each script's languages that have a fair share of its letters, the largest first."""
    totals = Counter[str]()
    for (script, _), count in letters.items():
        totals[script] += count
    known: dict[str, list[str]] = {script: [] for script in totals}
    for (script, language), count in letters.most_common():
        if count >= LEAST_SHARE * totals[script]:
            known[script].append(language)
    return known


def print_amounts(found: IndexedPage) -> dict[str, float]:
    """Return how much sure print a page has in each script."""
    page = found.page
    if page.handwritten:
        return {}
    weight = len(found.regions) * (page.confidence or 0)
    return {part.script: part.share * weight for part in page.scripts}


def fullest_pages(amounts: Sequence[dict[str, float]]) -> set[int]:
    """Given each page's `print_amounts`, return the positions of the fullest few in each script."""
    by_script = defaultdict[str, dict[int, float]](dict)
    for position, of_page in enumerate(amounts):
        for script, amount in of_page.items():
            by_script[script][position] = amount
    count = min(MOST_SAMPLES, 1 + len(amounts) // PAGES_A_SAMPLE)
    fullest = set[int]()
    for by_position in by_script.values():
        fullest.update(heapq.nlargest(count, by_position, key=by_position.__getitem__))
    return fullest
