"""Moves and stretches a line's words, so that viewers find them as one line with its spaces.

A PDF has no lines or words, and viewers guess them from where the letters are. Everything here
works on a line that has been turned horizontal.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from statistics import mean, median_high
from unicodedata import bidirectional

# Each of these three is a multiple of the text's height.
MOST_DRIFT = 0.3  # a word that is further from its line's axis keeps its own place
WIDEST_GAP = 0.6  # that is left between two words
COLUMN_GAP = 3.0  # a wider gap is one between columns, and stays
TALLEST_WORD = 1.6  # times a line's usual word. A taller one is a drop capital or a blot

_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")


@dataclass(frozen=True)
class Span:
    """A piece of text and its box. The characters are in the order in which they are seen."""

    text: str
    left: float
    right: float
    middle_y: float
    height: float
    space_after: bool = False

    @property
    def middle_x(self) -> float:
        return (self.left + self.right) / 2


Word = list[Span]  # the spans between two spaces. In Chinese or Thai there may be many


def visual_order(word: str) -> str:
    """Return a word's characters from left to right, as a PDF stores them.

    Right-to-left letters are reversed and their brackets mirrored. Numbers and left-to-right
    letters among them keep their order.
    """
    if not any(bidirectional(letter) in ("R", "AL") for letter in word):
        return word
    in_number = {index for number in _NUMBER.finditer(word) for index in range(*number.span())}

    def runs_forward(index: int) -> bool:
        return index in in_number or bidirectional(word[index]) == "L"

    runs = []
    for is_forward, indices in groupby(range(len(word)), runs_forward):
        text = "".join(word[index] for index in indices)
        runs.append(text if is_forward else text[::-1].translate(_MIRRORED))
    return "".join(reversed(runs))


def spread_words(text: str, box: Span, is_right_to_left: bool) -> list[Word]:
    """Place the words of a line whose engine gave no boxes, with one width for each character."""
    character_width = (box.right - box.left) / max(len(text), 1)
    words = []
    for word in re.finditer(r"\S+", text):
        start, end = word.span()
        if is_right_to_left:
            start, end = len(text) - end, len(text) - start
        left = box.left + start * character_width
        right = box.left + end * character_width
        words.append([replace(box, text=visual_order(word[0]), left=left, right=right)])
    return words


def aligned(words: list[Word], slope: float) -> Iterator[Span]:
    """Yield a line's spans from left to right, with one height and on one axis.

    Otherwise viewers would take them for several lines. `slope` is the line's rise over its run.
    """
    words = [sorted(word, key=lambda span: span.middle_x) for word in words]
    words.sort(key=lambda word: word[0].middle_x)
    spans = [span for word in words for span in word]
    usual_height = median_high(span.height for span in spans)
    height = max(span.height for span in spans if span.height <= TALLEST_WORD * usual_height)

    # The line's axis is y = intercept + slope * x.
    intercept = median_high(span.middle_y - slope * span.middle_x for span in spans)
    first_x = spans[0].middle_x
    last_x = spans[-1].middle_x
    # Poppler keeps a line together only if it is level, so a slight slope is ignored.
    is_nearly_level = abs(slope * (last_x - first_x)) <= height
    level_y = intercept + slope * (first_x + last_x) / 2

    for word, next_word in zip_longest(words, words[1:]):
        own_y = mean(span.middle_y for span in word)
        axis_y = intercept + slope * (word[0].left + word[-1].right) / 2
        if abs(own_y - axis_y) > MOST_DRIFT * height:
            y = own_y
        else:
            y = level_y if is_nearly_level else axis_y
        pieces = _without_single_letters(word)
        for span, next_span in zip_longest(pieces, pieces[1:]):
            # A word's spans must touch: viewers take a gap for a space, and an overlap for a line.
            right = next_span.left if next_span else _end_of_word(span, next_word, height)
            yield Span(
                text=span.text,
                left=span.left,
                right=max(right, span.left + 1),
                middle_y=y,
                height=height,
                space_after=bool(next_word) and not next_span,
            )


def _end_of_word(last_span: Span, next_word: Word | None, height: float) -> float:
    """Return where a word is to end: near the next one, but not past its start.

    Poppler takes a wide gap for one between columns, so in justified text a word is stretched into
    the gap after it. A gap that is wide enough to be a real one is left.
    """
    if not next_word:
        return last_span.right
    next_start = next_word[0].left
    if next_start - last_span.right > COLUMN_GAP * height:
        return last_span.right
    return min(max(last_span.right, next_start - WIDEST_GAP * height), next_start)


def _without_single_letters(word: Word) -> Word:
    """Join each span of one letter to its neighbour.

    PDFium cannot tell the direction of a single letter, and may start a new line with it.
    """
    pieces = word[:1]
    for span in word[1:]:
        if len(span.text) == 1 or len(pieces[-1].text) == 1:
            pieces[-1] = replace(pieces[-1], text=pieces[-1].text + span.text, right=span.right)
        else:
            pieces.append(span)
    return pieces
