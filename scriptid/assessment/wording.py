"""The results in words, which are the same in the terminal, the web page and the report."""

import math

from scriptid.assessment.estimates import PageCount
from scriptid.assessment.intervals import Rate
from scriptid.assessment.measuring import Accuracy
from scriptid.assessment.verdict import Tally, Verdict


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rate_in_words(found: Rate) -> str:
    """Return such as "97.1% (94.8% to 98.6%)". The interval is rounded outwards."""
    if found.rate is None or found.low is None or found.high is None:
        return "not measured"
    if found.low == found.high:
        return f"{found.rate:.1%}"
    low = math.floor(1000 * found.low) / 1000
    high = math.ceil(1000 * found.high) / 1000
    return f"{found.rate:.1%} ({low:.1%} to {high:.1%})"


def count_in_words(count: PageCount) -> str:
    interval = "" if count.low == count.high else f" ({count.low:,} to {count.high:,})"
    return f"{count.estimate:,}{interval}"


def statement(found: Accuracy) -> list[str]:
    """Return the result in a few sentences, with all that limits it."""
    if not found.checked:
        sentences = ["The model's accuracy has not been measured on this archive."]
    elif found.script.rate is None:
        sentences = ["The model's accuracy cannot be told from the pages that were checked."]
    else:
        sentences = [
            f"The model gives the right script to {rate_in_words(found.script)} of the archive's "
            f"{counted(found.pages, 'page')}.",
            _handwriting(found.handwritten),
            f"This rests on {counted(found.checked, 'page')} drawn at random and checked by "
            "people. Figures in brackets are 95% intervals.",
        ]
    if found.pending:
        sentences.append(f"Drawn pages that are still to be checked: {found.pending:,}.")
    if found.added and found.checked:
        sentences.append(
            f"Pages that have come since the last draw: {found.added:,}. The intervals allow for "
            "any result on these, until more pages are drawn."
        )
    if found.taught:
        sentences.append(
            f"Checked pages that the model was taught from: {found.taught:,}. They cannot test "
            "it, so the intervals allow for any result on pages like them."
        )
    return sentences


def _handwriting(found: Rate) -> str:
    if found.rate is None:
        return "No check says whether a page is handwritten, so that was not measured."
    return f"It tells handwriting from print on {rate_in_words(found)}."


def verdict_in_words(verdict: Verdict) -> list[str]:
    """Return the conclusion, and then its grounds."""
    sentences = [_conclusion(verdict)]
    if verdict.script.pages:
        sentences.append(f"Scripts: {_tally(verdict.script)}.")
    if verdict.archive_gain is not None:
        if verdict.drawn.pages < verdict.script.pages:
            sentences.append(f"The random sample alone: {_tally(verdict.drawn)}.")
        sentences.append(
            "Weighed back from the random sample to the archive, the share of right scripts "
            f"changes by {100 * verdict.archive_gain:+.1f} points."
        )
    elif verdict.script.pages:
        sentences.append(
            "None of these pages was drawn at random. Corrected pages are mostly the old model's "
            "errors, so they favour any new one."
        )
    if verdict.handwritten.pages:
        sentences.append(f"Handwritten or printed: {_tally(verdict.handwritten)}.")
    if verdict.taught:
        taught = counted(verdict.taught, "page")
        sentences.append(f"Left out, since a model was taught from them: {taught}.")
    if verdict.unanalysed:
        sentences.append(
            f"Left out until both models have run with --only-checked: "
            f"{counted(verdict.unanalysed, 'page')}."
        )
    return sentences


def _conclusion(verdict: Verdict) -> str:
    if verdict.conclusion == "untested":
        return "There is no verdict, since no checked or corrected page can test both models."
    if verdict.conclusion == "the same":
        return "The new model is neither better nor worse on the checked and corrected pages."
    if verdict.could_be_chance:
        return f"The new model looks {verdict.conclusion}, but the difference could be chance."
    return f"The new model is {verdict.conclusion}, by more than chance would explain."


def _tally(tally: Tally) -> str:
    counts = (
        f"it fixes {tally.fixed:,} and breaks {tally.broken:,} of {counted(tally.pages, 'page')}"
    )
    p_value = "p < 0.001" if tally.p_value < 0.001 else f"p = {tally.p_value:.2g}"
    return f"{counts} ({p_value})" if tally.gain else counts
