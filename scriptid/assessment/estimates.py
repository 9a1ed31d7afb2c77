"""Weighs the checked pages back to the archive."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import hypot

from scriptid.assessment.intervals import Observation, Rate, estimate_rate
from scriptid.assessment.strata import Stratum
from scriptid.index.corrections.log import PageLabels
from scriptid.scripts import NO_TEXT, with_variants

HAN = "Hani"


@dataclass(frozen=True)
class Check:
    stratum: Stratum
    truth: PageLabels  # it has a script
    answer: PageLabels | None  # None if the model cannot be judged on this page


@dataclass(frozen=True)
class PageCount:
    estimate: int
    low: int
    high: int


@dataclass(frozen=True)
class ScriptAccuracy:
    code: str
    labelled: int | None  # pages to which the model gave this script, if it has seen them all
    script: Rate  # how often that is right
    handwritten: Rate  # on the same pages
    pages: PageCount  # that really have this as their main script


@dataclass(frozen=True)
class Estimates:
    script: Rate
    handwritten: Rate
    scripts: tuple[ScriptAccuracy, ...]  # the commonest first


def is_script_right(answer: PageLabels, truth: PageLabels) -> bool | None:
    """A variant counts as a script of its own. But a page may not show which form its Han has."""
    if truth.script is None:
        return None
    pair = {answer.script, truth.script}
    return len(pair) == 1 or (HAN in pair and pair <= {*with_variants(HAN)})


def is_handwriting_right(answer: PageLabels, truth: PageLabels) -> bool | None:
    """A page without text is not handwritten."""
    handwritten = False if truth.script == NO_TEXT else truth.handwritten
    return None if handwritten is None else bool(answer.handwritten) == handwritten


def weights_of(strata: Sequence[Stratum], sizes: Mapping[Stratum, int]) -> list[float]:
    """Return how many pages each checked page stands for, given its stratum."""
    checked = Counter(strata)
    return [max(sizes[stratum] / checked[stratum], 1) for stratum in strata]


def estimate(
    checks: Sequence[Check],
    sizes: Mapping[Stratum, int],
    pages: int,
    labelled: Mapping[str, int] | None,
) -> Estimates:
    """`pages` counts the whole archive, also what is in no stratum. `labelled` is by script."""
    weights = weights_of([check.stratum for check in checks], sizes)
    sample = _Sample(weighted=[*zip(weights, checks, strict=True)])
    unsampled = max(pages - sum(weights), 0)
    codes = {check.truth.script for check in checks} | {*(labelled or ())}
    codes |= {check.answer.script for check in checks if check.answer}
    has_all_answers = all(check.answer for check in checks)
    counts = labelled if has_all_answers else None
    scripts = []
    for code in filter(None, codes if checks else ()):
        own = sample.labelled_as(code)
        scripts.append(
            ScriptAccuracy(
                code=code,
                labelled=None if labelled is None else labelled.get(code, 0),
                script=estimate_rate(own.scripts_right()),
                handwritten=own.handwriting_rate(),
                pages=_true_pages(code, sample, pages, counts, unsampled / pages),
            )
        )
    return Estimates(
        script=estimate_rate(sample.scripts_right(), unsampled),
        handwritten=sample.handwriting_rate(unsampled),
        scripts=tuple(sorted(scripts, key=_commonest_first)),
    )


def _commonest_first(script: ScriptAccuracy) -> tuple[int, int, str]:
    pages = script.pages.estimate
    return -max(pages, script.labelled or 0), -pages, script.code


@dataclass(frozen=True)
class _Sample:
    weighted: list[tuple[float, Check]]

    def labelled_as(self, code: str, is_wanted: bool = True) -> "_Sample":
        return _Sample(
            [
                (weight, check)
                for weight, check in self.weighted
                if bool(check.answer and check.answer.script == code) == is_wanted
            ]
        )

    def scripts_right(self) -> list[Observation]:
        return [
            Observation(weight, check.answer and is_script_right(check.answer, check.truth))
            for weight, check in self.weighted
        ]

    def handwriting_rate(self, unsampled: float = 0) -> Rate:
        """Blank pages alone say nothing of it, so some check must have named the writing."""
        if all(check.truth.handwritten is None for _, check in self.weighted):
            return estimate_rate([])
        observations = [
            Observation(weight, check.answer and is_handwriting_right(check.answer, check.truth))
            for weight, check in self.weighted
        ]
        return estimate_rate(observations, unsampled)

    def share_in(self, code: str) -> tuple[float, float, float] | None:
        """Return the share that is really in a script, and how far below and above it may be."""
        found = estimate_rate([Observation(w, c.truth.script == code) for w, c in self.weighted])
        if found.rate is None or found.low is None or found.high is None:
            return None
        return found.rate, found.rate - found.low, found.high - found.rate


def _true_pages(
    code: str, sample: _Sample, pages: int, labelled: Mapping[str, int] | None, unsampled: float
) -> PageCount:
    """Add the pages that the model rightly gave this script to those that it missed.

    The model's own count makes this far more exact for a rare script than the sample alone is.
    `unsampled` is the share of the archive that no checked page stands for.
    """
    unknown_but_likely = 1.0, 1.0, 0.0
    unknown_but_unlikely = 0.0, 0.0, 1.0
    if labelled is None:
        parts = [(pages, sample.share_in(code) or unknown_but_unlikely)]
    else:
        own = labelled.get(code, 0)
        others = sample.labelled_as(code, is_wanted=False)
        parts = [
            (own, sample.labelled_as(code).share_in(code) or unknown_but_likely),
            (pages - own, others.share_in(code) or unknown_but_unlikely),
        ]
    total = sum(count * share for count, (share, _, _) in parts)
    low = total - hypot(*(count * below for count, (_, below, _) in parts))
    high = total + hypot(*(count * above for count, (_, _, above) in parts))
    seen = sum(check.truth.script == code for _, check in sample.weighted)
    return PageCount(
        estimate=max(round(total), seen),
        low=max(round(low * (1 - unsampled)), seen),
        high=max(round(high * (1 - unsampled) + pages * unsampled), seen),
    )
