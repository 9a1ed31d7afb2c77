"""Archives with known errors, sampled and estimated as an index is. The benchmark uses them too."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from scriptid.assessment.estimates import Check, estimate
from scriptid.assessment.strata import Kind, Stratum, allocate, merge_kinds
from scriptid.index.corrections.log import PageLabels
from scriptid.scripts import SCRIPTS


@dataclass(frozen=True)
class Cell:
    """Pages that are alike in the model's answer and in the truth."""

    cohort: int
    kind: Kind
    true_script: str
    is_handwriting_right: bool


def archive(rng, cohort=1):
    """Return the pages in each cell: skewed scripts, a few rare ones, and errors of any kind.

    Errors may be very rare or common, and doubt may be a good sign of them or none at all.
    """
    scripts = SCRIPTS[: rng.integers(3, 25)]
    shares = np.arange(1, len(scripts) + 1) ** -rng.uniform(1, 4)
    sizes = 10 ** rng.uniform(3, 6.5) * shares / shares.sum()
    sizes[-2:] = rng.integers(1, 30, 2)
    usual_error, usual_slip = 10 ** rng.uniform(-3.3, -0.8, 2)
    doubtful_share = rng.uniform(0.005, 0.3)
    doubt_factor = 10 ** rng.uniform(0, 2)
    cells = Counter()
    for script, size in zip(scripts, np.maximum(sizes.astype(int), 1), strict=True):
        doubtful = rng.binomial(size, doubtful_share)
        for is_doubtful, pages in ((False, size - doubtful), (True, doubtful)):
            factor = rng.lognormal(0, 1) * (doubt_factor if is_doubtful else 1)
            wrong = rng.binomial(pages, min(usual_error * factor, 0.9))
            mistaken = scripts[(scripts.index(script) + rng.integers(1, 3)) % len(scripts)]
            for truth, count in ((script, pages - wrong), (mistaken, wrong)):
                slips = rng.binomial(count, min(usual_slip * factor, 0.7))
                cells[Cell(cohort, Kind(script, is_doubtful), truth, False)] += slips
                cells[Cell(cohort, Kind(script, is_doubtful), truth, True)] += count - slips
    return +cells


def measure(rng, cohorts, sizes):
    """Draw each of `sizes` as the next cohort of cells arrives, and check every drawn page."""
    left, pages, drawn, checks = {}, Counter(), Counter(), []
    for cells, size in zip(cohorts, sizes, strict=True):
        kinds = Counter()
        for cell, count in cells.items():
            kinds[cell.kind] += count
        merged = merge_kinds(kinds, size, drawn=len(checks), earlier_pages=pages.total())
        for cell, count in cells.items():
            stratum = Stratum(cell.cohort, *merged[cell.kind])
            left.setdefault(stratum, Counter())[cell] = count
            pages[stratum] += count
        for stratum, wanted in allocate(pages, drawn, size).items():
            counts = rng.multivariate_hypergeometric([*left[stratum].values()], wanted)
            chosen = Counter(dict(zip(left[stratum], counts, strict=True)))
            left[stratum].subtract(chosen)
            drawn[stratum] += wanted
            checks += [_check(stratum, cell) for cell in chosen.elements()]
    labelled = Counter()
    for cells in cohorts:
        for cell, count in cells.items():
            labelled[cell.kind.script] += int(count)
    return estimate(checks, pages, pages.total(), labelled)


def _check(stratum, cell):
    truth = PageLabels(cell.true_script, handwritten=not cell.is_handwriting_right)
    return Check(stratum, truth, PageLabels(cell.kind.script, handwritten=False))


def coverage(archives, seed=0):
    """Return how often each kind of interval holds the truth, and the median width of the first.

    Samples have 100 to 800 pages. A third of the archives grow, and their samples are topped up.
    """
    rng = np.random.default_rng(seed)
    held = {name: [] for name in ("script", "handwritten", "by script", "true pages")}
    widths = []
    for number in range(archives):
        cohorts = [archive(rng, cohort) for cohort in range(1, 3 if number % 3 == 0 else 2)]
        sizes = [int(rng.choice([100, 200, 400, 400])) for _ in cohorts]
        found = measure(rng, cohorts, sizes)
        cells = sum(cohorts, Counter())
        true_script = _share(cells, _is_right)
        held["script"].append(_holds(found.script, true_script))
        true_writing = _share(cells, lambda cell: cell.is_handwriting_right)
        held["handwritten"].append(_holds(found.handwritten, true_writing))
        for each in found.scripts:
            own = {cell: count for cell, count in cells.items() if cell.kind.script == each.code}
            if each.script.checked:
                held["by script"].append(_holds(each.script, _share(own, _is_right)))
            pages = sum(count for cell, count in cells.items() if cell.true_script == each.code)
            held["true pages"].append(each.pages.low <= pages <= each.pages.high)
        if sizes == [400]:
            widths.append(found.script.high - found.script.low)
    return {name: float(np.mean(own)) for name, own in held.items()}, float(np.median(widths))


def _is_right(cell):
    return cell.true_script == cell.kind.script


def _share(cells, condition):
    return sum(count for cell, count in cells.items() if condition(cell)) / sum(cells.values())


def _holds(found, truth):
    return found.low <= round(truth, 6) <= found.high
