"""Finds the doubtful stretches of a reading, and mends them from another model's."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from scriptid.recognition.reading.confidence import confidence_of
from scriptid.recognition.reading.crops import Crop, Word, fit_of
from scriptid.scripts import is_right_to_left

# Asking again about surer words than this takes time, and mends next to nothing.
DOUBTFUL = 0.6
HOPELESS = 0.35  # the mean over a long run that no other model brings above the quality gate
SLACK = 6  # columns by which the spans of neighbouring words may overlap


def doubtful_parts(
    crop: Crop, words: Sequence[Word], is_doubted: Callable[[Word], bool]
) -> Iterator[tuple[slice, Crop]]:
    """Yield each stretch of doubtful words, as their place in the reading and their crop."""
    spans = _spans(crop, words)
    if not words or not _are_in_order(spans):
        if not words or any(map(is_doubted, words)):
            yield slice(0, len(words)), crop
        return
    sign = _sign(crop)
    gaps = [crop.strip.gap_near(sign * (a[1] + b[0]) / 2) for a, b in pairwise(spans)]
    first, last = crop.box[::2][::sign]
    cuts = [first, *gaps, last]
    for is_asked, group in groupby(range(len(words)), lambda n: is_doubted(words[n])):
        numbers = [*group]
        place = slice(numbers[0], numbers[-1] + 1)
        if is_asked and (part := crop.part(*sorted((cuts[place.start], cuts[place.stop])))):
            yield place, part


def best_of(crop: Crop, first: Sequence[Word], second: Sequence[Word]) -> list[Word]:
    """Take the reading that fits better, afresh after each gap that both have."""
    spans = _spans(crop, first), _spans(crop, second)
    if not all(map(_are_in_order, spans)):
        return [*max(first, second, key=fit_of)]
    placed = [
        (span, side, word)
        for side, words in enumerate((first, second))
        for span, word in zip(spans[side], words, strict=True)
    ]
    stretches: list[tuple[list[Word], list[Word]]] = [([], [])]
    reached = float("-inf")
    for (start, end), side, word in sorted(placed, key=lambda entry: entry[0][0]):
        slack = min(SLACK, (end - start) / 3)
        if start + slack > reached and all(stretches[-1]):
            stretches.append(([], []))
        stretches[-1][side].append(word)
        reached = max(reached, end - slack)
    if stretches[1:] and not all(stretches[-1]):  # the two may only have placed a stop differently
        for earlier, rest in zip(stretches[-2], stretches.pop(), strict=True):
            earlier += rest
    return [word for pair in stretches for word in max(pair, key=fit_of)]


def is_unsure(word: Word) -> bool:
    return word.confidence is not None and word.confidence < DOUBTFUL


def is_hopeless(words: Sequence[Word]) -> bool:
    return len(words) > 3 and (confidence_of(words) or 0) < HOPELESS


def _sign(crop: Crop) -> int:
    return -1 if is_right_to_left(crop.script) else 1


def _spans(crop: Crop, words: Sequence[Word]) -> list[list[float]]:
    """Return the words' spans on an axis that grows as the script is read."""
    return [sorted(_sign(crop) * x for x in word.span or crop.box[::2]) for word in words]


def _are_in_order(spans: list[list[float]]) -> bool:
    """They are not where a phrase runs against its script's direction."""
    return all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(spans))
