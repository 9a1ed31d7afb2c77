"""Divides an archive into strata, and a sample among them.

A plain random sample would hold few doubtful pages and no rare script. So each script and its
doubtful pages are sampled apart, and each checked page is later weighed by its stratum's size.
"""

import heapq
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

OTHER_SCRIPTS = ""  # the rarest, which share their strata when the sample is too small for all
PAGES_A_STRATUM = 4  # the least that a draw must have for each stratum, on average
# A sample is divided among the strata in three parts:
BY_PAGES = 0.6  # in proportion to their pages
BY_DOUBT = 0.2  # among the doubtful ones alone, where most errors are
BY_SCRIPT = 0.2  # equally among the scripts, so that a rare one is measured too


class Kind(NamedTuple):
    """What the model said of a page when a sample was drawn."""

    script: str
    is_doubtful: bool


class Stratum(NamedTuple):
    """A group of pages that is sampled on its own: those of one `Kind` in one cohort."""

    cohort: int  # the first draw that found these pages in the archive
    script: str
    is_doubtful: bool


def merge_kinds(
    pages: Mapping[Kind, int], sample_size: int, *, drawn: int, earlier_pages: int
) -> dict[Kind, Kind]:
    """Return for each kind of page in a new cohort the kind under which it is sampled.

    The rarest scripts are merged into `OTHER_SCRIPTS`, until a draw of `sample_size` is enough for
    all strata. `pages` counts the new cohort. Earlier cohorts have `earlier_pages`, of which some
    were `drawn`.
    """
    # A few new pages must not take the whole of a draw by being divided too finely.
    new_pages = sum(pages.values())
    fair_part = (drawn + sample_size) * new_pages // (earlier_pages + new_pages)
    pages_to_draw = min(sample_size, fair_part)
    by_script = Counter[str]()
    for kind, count in sorted(pages.items()):
        by_script[kind.script] += count
    commonest = [script for script, _ in by_script.most_common()]
    for scripts_kept in reversed(range(len(commonest) + 1)):
        kept_apart = commonest[:scripts_kept]
        merged = {
            kind: kind if kind.script in kept_apart else kind._replace(script=OTHER_SCRIPTS)
            for kind in pages
        }
        strata = len(set(merged.values()))
        if PAGES_A_STRATUM * strata <= pages_to_draw:
            return merged
    return dict.fromkeys(pages, Kind(OTHER_SCRIPTS, is_doubtful=False))


def allocate(
    pages: Mapping[Stratum, int], drawn: Mapping[Stratum, int], sample_size: int
) -> Counter[Stratum]:
    """Return how many more pages to draw from each stratum, given those `drawn` already.

    Pages are handed out one at a time, as seats are by the Sainte-Laguë method: each goes to the
    stratum that is furthest below its share. A stratum with none yet comes first, and a full one
    gets no more.
    """
    shares = _shares(pages)
    added = Counter[Stratum]()
    queue: list[tuple[bool, float, Stratum]] = []

    def enqueue(stratum: Stratum) -> None:
        taken = drawn.get(stratum, 0) + added[stratum]
        if taken < pages[stratum]:
            heapq.heappush(queue, (taken > 0, (taken + 0.5) / shares[stratum], stratum))

    for stratum in pages:
        enqueue(stratum)
    for _ in range(sample_size):
        if not queue:
            break
        *_, stratum = heapq.heappop(queue)
        added[stratum] += 1
        enqueue(stratum)
    return added


def _shares(pages: Mapping[Stratum, int]) -> dict[Stratum, float]:
    """Return each stratum's share of a sample. Only their ratios matter."""
    total = sum(pages.values())
    doubtful = sum(count for stratum, count in pages.items() if stratum.is_doubtful)
    by_script = Counter[str]()
    for stratum, count in pages.items():
        by_script[stratum.script] += count
    shares = {}
    for stratum, count in pages.items():
        for_pages = BY_PAGES * count / total
        for_doubt = BY_DOUBT * count / doubtful if stratum.is_doubtful else 0
        for_script = BY_SCRIPT * count / by_script[stratum.script] / len(by_script)
        shares[stratum] = for_pages + for_doubt + for_script
    return shares
