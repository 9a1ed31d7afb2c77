"""Estimates a whole archive's error rates and pages by script, from the pages that were checked.

Each checked page is weighted by the number of pages that it stands for in its stratum.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from scriptid.assessment.intervals import Observation, Rate, estimate_rate
from scriptid.assessment.strata import Stratum
from scriptid.index.corrections.log import PageLabels
from scriptid.scripts import NO_TEXT, with_variants

HAN = "Hani"


@dataclass(frozen=True)
class Check:
    """A drawn page that a person has checked."""

    stratum: Stratum
    truth: PageLabels  # what the person said, which always includes a script
    answer: PageLabels | None  # what the model said, or None if this page cannot test it


@dataclass(frozen=True)
class PageCount:
    """An estimated number of pages, with its 95% interval."""

    estimate: int
    low: int
    high: int


@dataclass(frozen=True)
class ScriptAccuracy:
    """The estimates for one script."""

    code: str
    labelled: int | None  # pages to which the model gave this script, if it has seen them all
    script: Rate  # how often that is right
    handwritten: Rate  # how often it tells handwriting from print, on the same pages
    pages: PageCount  # that really have this as their main script


@dataclass(frozen=True)
class Estimates:
    """How often the model is right on the whole archive, and on each script."""

    script: Rate
    handwritten: Rate
    scripts: tuple[ScriptAccuracy, ...]  # the commonest first


def is_script_right(answer: PageLabels, truth: PageLabels) -> bool | None:
    """Say whether the model gave the right script, or return None if nobody has said which it is.

    A variant counts as a script of its own, so Latin for Fraktur is wrong. But plain Han agrees
    with simplified and with traditional Han, since a page may not show which form it has.
    """
    if truth.script is None:
        return None
    if answer.script == truth.script:
        return True
    both = {answer.script, truth.script}
    return HAN in both and both.issubset(with_variants(HAN))


def is_handwriting_right(answer: PageLabels, truth: PageLabels) -> bool | None:
    """Say whether the model told handwriting from print, or return None if nobody has said which.

    A page that a person has found to have no text counts as not handwritten.
    """
    handwritten = False if truth.script == NO_TEXT else truth.handwritten
    return None if handwritten is None else bool(answer.handwritten) == handwritten


def weights_of(strata: Sequence[Stratum], sizes: Mapping[Stratum, int]) -> list[float]:
    """Return how many pages each checked page stands for: its stratum's size over its checks.

    `strata` has the stratum of each checked page. No page stands for less than itself.
    """
    checked = Counter(strata)
    return [max(sizes[stratum] / checked[stratum], 1) for stratum in strata]


def estimate(
    checks: Sequence[Check],
    sizes: Mapping[Stratum, int],
    pages: int,
    labelled: Mapping[str, int] | None,
) -> Estimates:
    """Return the archive's error rates, overall and for each script.

    `sizes` are the pages of each stratum. `pages` counts the whole archive, including any that came
    after the last draw. `labelled` counts the pages by the script that the model gave them, and is
    None if it has not analysed them all.
    """
    weights = weights_of([check.stratum for check in checks], sizes)
    sample = _WeightedChecks([*zip(weights, checks, strict=True)])
    unsampled = max(pages - sum(weights), 0)  # the pages that no check stands for
    # The model's own counts help only if every check can be put under the script that it answered.
    usable_counts = labelled if all(check.answer for check in checks) else None
    scripts = []
    for code in _scripts_to_report(checks, labelled):
        labelled_so = sample.labelled_as(code)
        scripts.append(
            ScriptAccuracy(
                code=code,
                labelled=None if labelled is None else labelled.get(code, 0),
                script=labelled_so.script_accuracy(),
                handwritten=labelled_so.handwriting_accuracy(),
                pages=_true_pages(code, sample, pages, usable_counts, unsampled / pages),
            )
        )
    return Estimates(
        script=sample.script_accuracy(unsampled),
        handwritten=sample.handwriting_accuracy(unsampled),
        scripts=tuple(sorted(scripts, key=_commonest_first)),
    )


def _scripts_to_report(checks: Sequence[Check], labelled: Mapping[str, int] | None) -> set[str]:
    """Return each script that a person or the model has given, or none if nothing is checked."""
    if not checks:
        return set()
    codes = {check.truth.script for check in checks}
    codes.update(check.answer.script for check in checks if check.answer)
    codes.update(labelled or ())
    return {code for code in codes if code}


def _commonest_first(script: ScriptAccuracy) -> tuple[int, int, str]:
    """Return a key that sorts by the larger of a script's estimated and labelled pages."""
    pages = script.pages.estimate
    return -max(pages, script.labelled or 0), -pages, script.code


class _Share(NamedTuple):
    """An estimated share from 0 to 1, and how far its interval reaches on each side."""

    value: float
    below: float
    above: float


# In a group of pages with no check, any share is possible, and the model's answer is the best
# guess.
_PRESUMABLY_ALL = _Share(value=1.0, below=1.0, above=0.0)
_PRESUMABLY_NONE = _Share(value=0.0, below=0.0, above=1.0)


@dataclass(frozen=True)
class _WeightedChecks:
    """Some checks, each with the number of pages that it stands for."""

    weighted: list[tuple[float, Check]]

    def labelled_as(self, code: str) -> "_WeightedChecks":
        """Return the checks of the pages to which the model gave this script."""
        return _WeightedChecks(
            [(weight, check) for weight, check in self.weighted if _answered(check) == code]
        )

    def not_labelled_as(self, code: str) -> "_WeightedChecks":
        return _WeightedChecks(
            [(weight, check) for weight, check in self.weighted if _answered(check) != code]
        )

    def script_accuracy(self, unsampled: float = 0) -> Rate:
        """Return how often the script is right. No check stands for the `unsampled` pages."""
        return self._rate(is_script_right, unsampled)

    def handwriting_accuracy(self, unsampled: float = 0) -> Rate:
        """Return how often handwriting is told from print.

        The rate is unknown until someone has checked a page as handwritten or as printed, since
        blank pages alone do not test it.
        """
        if all(check.truth.handwritten is None for _, check in self.weighted):
            return estimate_rate([])
        return self._rate(is_handwriting_right, unsampled)

    def share_in(self, code: str) -> _Share | None:
        """Return the share of these pages that is really in a script, or None without a check."""
        observations = [
            Observation(weight, check.truth.script == code) for weight, check in self.weighted
        ]
        share = estimate_rate(observations)
        if share.rate is None or share.low is None or share.high is None:
            return None
        return _Share(share.rate, below=share.rate - share.low, above=share.high - share.rate)

    def _rate(
        self, is_right: Callable[[PageLabels, PageLabels], bool | None], unsampled: float
    ) -> Rate:
        """Return how often `is_right` holds for the model's answer and the truth."""
        observations = [
            Observation(weight, is_right(check.answer, check.truth) if check.answer else None)
            for weight, check in self.weighted
        ]
        return estimate_rate(observations, unsampled)


def _answered(check: Check) -> str | None:
    return check.answer.script if check.answer else None


def _true_pages(
    code: str,
    sample: _WeightedChecks,
    pages: int,
    labelled: Mapping[str, int] | None,
    unsampled_share: float,
) -> PageCount:
    """Estimate how many of the archive's `pages` really have this main script.

    Given the model's own counts in `labelled`, it adds two groups: the pages that the model rightly
    gave this script, and those that it missed. For a rare script that is far more exact than the
    sample alone. `unsampled_share` is the part of the archive that no checked page stands for.
    """
    if labelled is None:
        groups = [(pages, sample.share_in(code) or _PRESUMABLY_NONE)]
    else:
        labelled_so = labelled.get(code, 0)
        groups = [
            (labelled_so, sample.labelled_as(code).share_in(code) or _PRESUMABLY_ALL),
            (pages - labelled_so, sample.not_labelled_as(code).share_in(code) or _PRESUMABLY_NONE),
        ]
    total = sum(size * share.value for size, share in groups)
    # The groups' errors are independent, so they add as the sides of a right triangle do.
    low = total - hypot(*(size * share.below for size, share in groups))
    high = total + hypot(*(size * share.above for size, share in groups))
    # None of the unsampled pages may be in this script, or all may be.
    low = low * (1 - unsampled_share)
    high = high * (1 - unsampled_share) + pages * unsampled_share
    seen = sum(check.truth.script == code for _, check in sample.weighted)  # a certain minimum
    return PageCount(
        estimate=max(round(total), seen), low=max(round(low), seen), high=max(round(high), seen)
    )
