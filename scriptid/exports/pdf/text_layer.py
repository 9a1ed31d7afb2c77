"""Lays invisible words over those of a scan, in the way that viewers can search."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby, zip_longest
from math import radians, tan
from statistics import mean, median_high
from unicodedata import bidirectional

import pikepdf
from pikepdf import Matrix, Name, Rectangle

from scriptid.exports.content import Node, line_node, unspaced_runs, word_nodes
from scriptid.exports.pdf.font import ADVANCE, ASCENT, DESCENT, EM, InvisibleFont
from scriptid.exports.pdf.pictures import ORIENTATIONS
from scriptid.records import Page, Region
from scriptid.transcripts import TextLine

SHOWN = {0: ORIENTATIONS[1], 90: ORIENTATIONS[6], 180: ORIENTATIONS[3], 270: ORIENTATIONS[8]}
DRIFT = 0.3  # of the text's height: a word further than this from its line's axis keeps its place
TALLEST = 1.6  # times a line's usual word: one with tall letters, but not a drop capital or a blot
SPACE = 0.6  # of the text's height: the widest gap that is left between two words
WIDEST_SPACE = 3.0  # of the text's height: a wider gap parts columns
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")


@dataclass(frozen=True)
class _Span:
    """Text on a line that has been turned level. `middle` is its height on the page."""

    text: str
    left: float
    right: float
    middle: float
    height: float


class TextLayer:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._font = InvisibleFont(pdf)

    def add(self, sheet: pikepdf.Page, page: Page, lines: Iterable[TextLine]) -> None:
        """The text comes first on the sheet, as what that draws may leave any state behind."""
        to_sheet = from_pixels(sheet, page)
        taken = sheet.resources.get(Name.Font, pikepdf.Dictionary())
        font = next(name for n in count() if (name := Name(f"/ScriptidText{n}")) not in taken)
        sheet.add_resource(self._font.object, Name.Font, font)
        steps = [step for line in lines for step in self._line(line_node(line), to_sheet, font)]
        content = "\n".join(["q BT 3 Tr", *steps, "ET Q\n"]).encode()
        stream = self._pdf.make_stream(zlib.compress(content), Filter=Name.FlateDecode)
        sheet.contents_add(stream, prepend=True)

    def finish(self) -> None:
        self._font.finish()

    def _line(self, line: Node, to_sheet: Matrix, font: Name) -> Iterator[str]:
        """Words are set level or at right angles, as Poppler breaks up those that slope.

        A vertical line is set like a level one that has been turned.
        """
        region = line.region
        quarters, skew = divmod(region.angle + 90 * (region.direction == "ttb") + 45, 90)
        to_level = Matrix(1, 0, 0, -1, 0, 0) @ Matrix().rotated(90 * quarters)
        runs = [[_span(word, to_level) for word in run] for run in unspaced_runs(word_nodes(line))]
        runs = runs or _spread(replace(_span(line, to_level), text=line.text), region)
        from_level = to_level.inverse() @ to_sheet
        spans = [*_aligned(runs, -tan(radians(skew - 45)))] if runs else []
        if spans and region.direction == "ttb":
            # PDFium takes texts that start at one height for a line, and sorts them from left to
            # right. A space at the foot of each column keeps it apart from the next.
            last = spans[-1][0]
            spans.append((replace(last, text=" ", left=last.right, right=last.right + 1), False))
        for span, is_spaced in spans:
            width = (span.right - span.left) / len(span.text) * EM / ADVANCE
            base = span.middle - span.height * (ASCENT + DESCENT) / 2 / EM
            placed = Matrix(width / span.height, 0, 0, 1, span.left, base) @ from_level
            numbers = " ".join(f"{number:.5f}" for number in placed.shorthand)
            codes = self._font.encode(span.text + " " * is_spaced)
            yield f"{font} {span.height:.1f} Tf {numbers} Tm <{codes}> Tj"


def visual_order(word: str) -> str:
    """Return a word's characters from left to right, as a PDF stores them."""
    if not any(bidirectional(letter) in ("R", "AL") for letter in word):
        return word
    in_number = {at for number in _NUMBER.finditer(word) for at in range(*number.span())}
    runs = groupby(enumerate(word), lambda at: at[0] in in_number or bidirectional(at[1]) == "L")
    texts = [("".join(letter for _, letter in run), is_forward) for is_forward, run in runs]
    shown = (text if is_forward else text[::-1].translate(_MIRRORED) for text, is_forward in texts)
    return "".join(reversed([*shown]))


def from_pixels(sheet: pikepdf.Page, page: Page) -> Matrix:
    """Return the map from the scan's pixels to the sheet's own space."""
    box = Rectangle(sheet.cropbox) & Rectangle(sheet.mediabox)
    to_unit = Matrix(1 / (page.width or 1), 0, 0, -1 / (page.height or 1), 0, 1)
    unturn = SHOWN[int(sheet.obj.get(Name.Rotate, 0)) // 90 % 4 * 90].inverse()
    return to_unit @ unturn @ Matrix(box.width, 0, 0, box.height, box.llx, box.lly)


def _span(node: Node, to_level: Matrix) -> _Span:
    x, y, width, height = node.region.box
    box = to_level.transform(Rectangle(x, y, x + max(width, 1), y + max(height, 1)))
    return _Span(visual_order(node.text), box.llx, box.urx, box.lly + box.height / 2, box.height)


def _spread(line: _Span, region: Region) -> list[list[_Span]]:
    """Place the words of a line whose engine gave no boxes, by their numbers of characters."""
    step, runs = (line.right - line.left) / max(len(line.text), 1), []
    for word in re.finditer(r"\S+", line.text):
        start, end = word.span()
        if region.direction == "rtl":
            start, end = len(line.text) - end, len(line.text) - start
        left, right = line.left + start * step, line.left + end * step
        runs.append([replace(line, text=visual_order(word[0]), left=left, right=right)])
    return runs


def _aligned(runs: list[list[_Span]], slope: float) -> Iterator[tuple[_Span, bool]]:
    """Yield a line's words from left to right, each with whether a space follows it.

    They have one height and lie on one axis, or viewers would take them for several lines.
    """
    runs = sorted((sorted(run, key=_centre) for run in runs), key=lambda run: _centre(run[0]))
    spans = [span for run in runs for span in run]
    usual = median_high(span.height for span in spans)
    height = max(span.height for span in spans if span.height <= TALLEST * usual)
    offset = median_high(span.middle - slope * _centre(span) for span in spans)
    # Poppler keeps a line together only if it is level, so a slight slope is ignored.
    left, right = _centre(spans[0]), _centre(spans[-1])
    is_levelled = abs(slope * (right - left)) <= height
    for run, next_run in zip_longest(runs, runs[1:]):
        own = mean(span.middle for span in run)
        axis = offset + slope * (run[0].left + run[-1].right) / 2
        on_axis = offset + slope * (left + right) / 2 if is_levelled else axis
        middle = on_axis if abs(own - axis) <= DRIFT * height else own
        pieces = _without_single_letters(run)
        for span, after in zip_longest(pieces, pieces[1:]):
            # Viewers take a gap for a space, and an overlap for another line.
            right = after.left if after else _end_of_word(span, next_run, height)
            placed = _Span(span.text, span.left, max(right, span.left + 1), middle, height)
            yield placed, not after and bool(next_run)


def _end_of_word(word: _Span, next_run: list[_Span] | None, height: float) -> float:
    """Poppler takes a wide gap for one between columns, so a justified word reaches into it."""
    if not next_run:
        return word.right
    start = next_run[0].left
    if start - word.right > WIDEST_SPACE * height:
        return word.right
    return min(max(word.right, start - SPACE * height), start)


def _without_single_letters(run: list[_Span]) -> list[_Span]:
    """PDFium cannot tell the direction of one letter, and may start a new line with it."""
    pieces = run[:1]
    for span in run[1:]:
        if len(span.text) == 1 or len(pieces[-1].text) == 1:
            pieces[-1] = replace(pieces[-1], text=pieces[-1].text + span.text, right=span.right)
        else:
            pieces.append(span)
    return pieces


def _centre(span: _Span) -> float:
    return (span.left + span.right) / 2
