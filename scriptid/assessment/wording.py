"""The results in words, which are the same in the terminal, the web page and the report."""

import math

from scriptid.assessment.estimates import PageCount
from scriptid.assessment.intervals import Rate
from scriptid.assessment.measuring import Accuracy
from scriptid.assessment.verdict import Tally, Verdict


def counted(number: int, noun: str) -> str:
    """Return such as "1 page" or "1,200 pages"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rate_in_words(rate: Rate) -> str:
    """Return such as "97.1% (94.8% to 98.6%)". The interval is rounded outwards."""
    if rate.rate is None or rate.low is None or rate.high is None:
        return "not measured"
    if rate.low == rate.high:
        return f"{rate.rate:.1%}"
    low = math.floor(1000 * rate.low) / 1000
    high = math.ceil(1000 * rate.high) / 1000
    return f"{rate.rate:.1%} ({low:.1%} to {high:.1%})"


def count_in_words(count: PageCount) -> str:
    """Return such as "1,200 (1,050 to 1,380)", or just the number if it is certain."""
    interval = "" if count.low == count.high else f" ({count.low:,} to {count.high:,})"
    return f"{count.estimate:,}{interval}"


def statement(accuracy: Accuracy) -> list[str]:
    """Return the result in a few sentences, with all that limits it."""
    if not accuracy.checked:
        sentences = ["The model's accuracy has not been measured on this archive."]
    elif accuracy.script.rate is None:
        sentences = ["The model's accuracy cannot be told from the pages that were checked."]
    else:
        sentences = [
            f"The model gives the right script to {rate_in_words(accuracy.script)} of the "
            f"archive's {counted(accuracy.pages, 'page')}.",
            _handwriting_sentence(accuracy.handwritten),
            f"This rests on {counted(accuracy.checked, 'page')} drawn at random and checked by "
            "people. Figures in brackets are 95% intervals.",
        ]
    if accuracy.pending:
        sentences.append(f"Drawn pages that are still to be checked: {accuracy.pending:,}.")
    if accuracy.added and accuracy.checked:
        sentences.append(
            f"Pages that have come since the last draw: {accuracy.added:,}. The intervals allow "
            "for any result on these, until more pages are drawn."
        )
    if accuracy.taught:
        sentences.append(
            f"Checked pages that the model was taught from: {accuracy.taught:,}. They cannot test "
            "it, so the intervals allow for any result on pages like them."
        )
    return sentences


def _handwriting_sentence(rate: Rate) -> str:
    if rate.rate is None:
        return "No check says whether a page is handwritten, so that was not measured."
    return f"It tells handwriting from print on {rate_in_words(rate)}."


def verdict_in_words(verdict: Verdict) -> list[str]:
    """Return the conclusion, and then its grounds."""
    sentences = [_conclusion_sentence(verdict)]
    if verdict.script.pages:
        sentences.append(f"Scripts: {_tally_in_words(verdict.script)}.")
    if verdict.archive_gain is not None:
        if verdict.drawn.pages < verdict.script.pages:
            sentences.append(f"The random sample alone: {_tally_in_words(verdict.drawn)}.")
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
        sentences.append(f"Handwritten or printed: {_tally_in_words(verdict.handwritten)}.")
    if verdict.taught:
        taught = counted(verdict.taught, "page")
        sentences.append(f"Left out of the verdict, since a model was taught from them: {taught}.")
    if verdict.unanalysed:
        sentences.append(
            f"Left out of the verdict until both models have run with --only-checked: "
            f"{counted(verdict.unanalysed, 'page')}."
        )
    return sentences


def _conclusion_sentence(verdict: Verdict) -> str:
    if verdict.conclusion == "untested":
        return "There is no verdict, since no checked or corrected page can test both models."
    if verdict.conclusion == "the same":
        return "The new model is neither better nor worse on the checked and corrected pages."
    if verdict.could_be_chance:
        return f"The new model looks {verdict.conclusion}, but the difference could be chance."
    return f"The new model is {verdict.conclusion}, by more than chance would explain."


def _tally_in_words(tally: Tally) -> str:
    """Return such as "it fixes 9 and breaks 1 of 400 pages (p = 0.021)"."""
    counts = (
        f"it fixes {tally.fixed:,} and breaks {tally.broken:,} of {counted(tally.pages, 'page')}"
    )
    p_value = "p < 0.001" if tally.p_value < 0.001 else f"p = {tally.p_value:.2g}"
    return f"{counts} ({p_value})" if tally.gain else counts
