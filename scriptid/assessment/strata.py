"""Divides an archive into strata, and a sample among them.

A plain random sample would hold few doubtful pages and no rare script. So each script and its
doubtful pages are sampled apart, and each checked page is later weighed by its stratum's size.
"""

import heapq
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

OTHER_SCRIPTS = ""  # the rarest, which share their strata when the sample is too small for all
PAGES_A_STRATUM = 4  # that a draw has at least, on average
# The parts of a sample that follow the number of pages, the doubtful pages, and the scripts
BY_PAGES, BY_DOUBT, BY_SCRIPT = 0.6, 0.2, 0.2


class Kind(NamedTuple):
    """What the model said of a page when a sample was drawn."""

    script: str
    is_doubtful: bool


class Stratum(NamedTuple):
    cohort: int  # the first draw that found these pages in the archive
    script: str
    is_doubtful: bool


def merge_kinds(
    pages: Mapping[Kind, int], sample_size: int, *, drawn: int, earlier_pages: int
) -> dict[Kind, Kind]:
    """Return the kind under which each of a new cohort's is sampled, so that all get some pages.

    Earlier cohorts have `earlier_pages`, of which some were `drawn`.
    """
    # A few new pages must not take the whole of a draw by being divided too finely.
    new_pages = sum(pages.values())
    their_part = min(sample_size, (drawn + sample_size) * new_pages // (earlier_pages + new_pages))
    by_script = Counter[str]()
    for kind, count in sorted(pages.items()):
        by_script[kind.script] += count
    commonest = [script for script, _ in by_script.most_common()]
    for kept in range(len(commonest), -1, -1):
        merged = {
            kind: kind if kind.script in commonest[:kept] else kind._replace(script=OTHER_SCRIPTS)
            for kind in pages
        }
        if PAGES_A_STRATUM * len({*merged.values()}) <= their_part:
            return merged
    return dict.fromkeys(pages, Kind(OTHER_SCRIPTS, is_doubtful=False))


def allocate(
    pages: Mapping[Stratum, int], drawn: Mapping[Stratum, int], sample_size: int
) -> Counter[Stratum]:
    """Return how many more pages to draw from each stratum, given those `drawn` already.

    Each page goes to the stratum that is furthest below its share, and an empty one comes first.
    """
    shares = _shares(pages)
    added = Counter[Stratum]()
    waiting: list[tuple[bool, float, Stratum]] = []

    def offer(stratum: Stratum) -> None:
        taken = drawn.get(stratum, 0) + added[stratum]
        if taken < pages[stratum]:
            heapq.heappush(waiting, (taken > 0, (taken + 0.5) / shares[stratum], stratum))

    for stratum in pages:
        offer(stratum)
    for _ in range(sample_size):
        if not waiting:
            break
        *_, stratum = heapq.heappop(waiting)
        added[stratum] += 1
        offer(stratum)
    return added


def _shares(pages: Mapping[Stratum, int]) -> dict[Stratum, float]:
    total = sum(pages.values())
    doubtful = sum(count for stratum, count in pages.items() if stratum.is_doubtful)
    by_script = Counter[str]()
    for stratum, count in pages.items():
        by_script[stratum.script] += count
    return {
        stratum: BY_PAGES * count / total
        + (BY_DOUBT * count / doubtful if stratum.is_doubtful else 0)
        + BY_SCRIPT * count / by_script[stratum.script] / len(by_script)
        for stratum, count in pages.items()
    }
