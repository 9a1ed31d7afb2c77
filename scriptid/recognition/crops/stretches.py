"""Finds the doubtful stretches of a reading, and takes the better of two readings of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from scriptid.recognition.crops.crop import Crop, Word, fit_of
from scriptid.scripts import is_right_to_left

SLACK = 6  # columns by which the spans of neighbouring words may overlap


class _Span(NamedTuple):
    """A word's columns, negated in a right-to-left script so that they grow as it is read."""

    start: float
    end: float


@dataclass
class _Stretch:
    """A part of a crop, with the words that each of two readings has there."""

    first: list[Word] = field(default_factory=list)
    second: list[Word] = field(default_factory=list)

    @property
    def is_in_both(self) -> bool:
        return bool(self.first and self.second)


def read_again(
    crop: Crop,
    words: Sequence[Word],
    is_doubted: Callable[[Word], bool],
    read: Callable[[Crop], list[Word]],
    merge: Callable[[Sequence[Word], Sequence[Word]], list[Word]],
) -> list[Word]:
    """`read` each stretch of doubted words, and `merge` the two readings of it."""
    merged = [*words]
    # From the end, since a merged stretch may have another number of words
    for place, part in reversed([*_doubtful_stretches(crop, words, is_doubted)]):
        merged[place] = merge(words[place], read(part))
    return merged


def _doubtful_stretches(
    crop: Crop, words: Sequence[Word], is_doubted: Callable[[Word], bool]
) -> Iterator[tuple[slice, Crop]]:
    """Yield each stretch of doubted words, as their place among the `words` and their crop.

    The whole crop is one stretch if it has no words, or if they do not lie in their order.
    """
    spans = _spans(crop, words)
    if not words or not _are_in_order(spans):
        if not words or any(map(is_doubted, words)):
            yield slice(0, len(words)), crop
        return
    sign = _sign(crop)
    first, last = sorted(crop.span, reverse=sign < 0)
    middles = [sign * (before.end + after.start) / 2 for before, after in pairwise(spans)]
    cuts = [first, *map(crop.strip.gap_near, middles), last]
    for is_asked, group in groupby(range(len(words)), lambda number: is_doubted(words[number])):
        numbers = [*group]
        place = slice(numbers[0], numbers[-1] + 1)
        left, right = sorted([cuts[place.start], cuts[place.stop]])
        if is_asked and (part := crop.part(left, right)):
            yield place, part


def best_of(crop: Crop, first: Sequence[Word], second: Sequence[Word]) -> list[Word]:
    """Merge two readings of a crop. Between the gaps that both have, the better fit wins."""
    if not (_are_in_order(_spans(crop, first)) and _are_in_order(_spans(crop, second))):
        return [*max(first, second, key=fit_of)]
    stretches = _common_stretches(crop, first, second)
    return [word for each in stretches for word in max(each.first, each.second, key=fit_of)]


def _common_stretches(crop: Crop, first: Sequence[Word], second: Sequence[Word]) -> list[_Stretch]:
    words = [*first, *second]
    spans = _spans(crop, words)
    stretches = [_Stretch()]
    reached = float("-inf")
    for number in sorted(range(len(words)), key=lambda number: spans[number].start):
        start, end = spans[number]
        slack = min(SLACK, (end - start) / 3)
        if start + slack > reached and stretches[-1].is_in_both:
            stretches.append(_Stretch())
        reading = stretches[-1].first if number < len(first) else stretches[-1].second
        reading.append(words[number])
        reached = max(reached, end - slack)
    # What only one reading has at the end may be a stop that the other has joined to its word.
    if len(stretches) > 1 and not stretches[-1].is_in_both:
        rest = stretches.pop()
        stretches[-1].first += rest.first
        stretches[-1].second += rest.second
    return stretches


def _sign(crop: Crop) -> int:
    return -1 if is_right_to_left(crop.script) else 1


def _spans(crop: Crop, words: Sequence[Word]) -> list[_Span]:
    sign = _sign(crop)
    return [_Span(*sorted(sign * column for column in word.span or crop.span)) for word in words]


def _are_in_order(spans: Sequence[_Span]) -> bool:
    """They are not where a phrase runs against its script's direction."""
    return all(one.start < next_.start and one.end < next_.end for one, next_ in pairwise(spans))
