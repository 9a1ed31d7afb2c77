"""Lays invisible words over those of a scan, in the way that viewers can search."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from math import radians, tan

import pikepdf
from pikepdf import Matrix, Name, Rectangle

from scriptid.exports.content import Node, line_node, unspaced_runs, word_nodes
from scriptid.exports.geometry import page_size, split_angle
from scriptid.exports.pdf.font import ADVANCE, ASCENT, DESCENT, EM, InvisibleFont
from scriptid.exports.pdf.pictures import ORIENTATIONS
from scriptid.exports.pdf.word_layout import Span, aligned, spread_words, visual_order
from scriptid.records import Page
from scriptid.transcripts import TextLine

# For 0 to 3 quarter turns in a sheet's /Rotate, the map from its unit square to the one shown
_SHEET_TURNS = [ORIENTATIONS[exif] for exif in (1, 6, 3, 8)]
_FLIP_Y = Matrix(1, 0, 0, -1, 0, 0)  # a scan counts y downwards, and a PDF upwards
_BEGIN_INVISIBLE_TEXT = "q BT 3 Tr"
_END_TEXT = "ET Q\n"


class TextLayer:
    """Writes text on any sheets of one PDF, in one font. Call `finish` before saving."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._font = InvisibleFont(pdf)

    def add(self, sheet: pikepdf.Page, page: Page, lines: Iterable[TextLine]) -> None:
        """Write a page's lines on its sheet.

        They go before the sheet's own content, which may leave the graphics state in any condition.
        """
        to_sheet = from_pixels(sheet, page)
        font_name = _unused_font_name(sheet)
        sheet.add_resource(self._font.object, Name.Font, font_name)
        instructions = [_BEGIN_INVISIBLE_TEXT]
        for line in lines:
            instructions += self._instructions(line_node(line), to_sheet, font_name)
        content = "\n".join([*instructions, _END_TEXT]).encode()
        stream = self._pdf.make_stream(zlib.compress(content), Filter=Name.FlateDecode)
        sheet.contents_add(stream, prepend=True)

    def finish(self) -> None:
        self._font.finish()

    def _instructions(self, line: Node, to_sheet: Matrix, font_name: Name) -> Iterator[str]:
        """Yield for each span of a line the PDF operators that set it, stretched to fill its box.

        Words are set level or at right angles, as Poppler breaks up those that slope. A vertical
        line is set like a horizontal one that has been turned.
        """
        region = line.region
        quarter_turns, skew = split_angle(region.angle + (90 if region.direction == "ttb" else 0))
        to_level = _FLIP_Y @ Matrix().rotated(90 * quarter_turns)
        level_to_sheet = to_level.inverse() @ to_sheet
        for span in _level_spans(line, to_level, slope=-tan(radians(skew))):
            em_width = (span.right - span.left) / len(span.text) * EM / ADVANCE
            baseline = span.middle_y - span.height * (ASCENT + DESCENT) / 2 / EM
            placed = Matrix(em_width / span.height, 0, 0, 1, span.left, baseline) @ level_to_sheet
            matrix = " ".join(f"{number:.5f}" for number in placed.shorthand)
            codes = self._font.encode(f"{span.text} " if span.space_after else span.text)
            yield f"{font_name} {span.height:.1f} Tf {matrix} Tm <{codes}> Tj"


def from_pixels(sheet: pikepdf.Page, page: Page) -> Matrix:
    """Return the map from the scan's pixels to the sheet's own space.

    The scan shows the sheet as a viewer does: cropped, and turned by its /Rotate.
    """
    width, height = page_size(page)
    to_unit_square = Matrix(1 / width, 0, 0, -1 / height, 0, 1)
    quarter_turns = int(sheet.obj.get(Name.Rotate, 0)) // 90 % 4
    turn_back = _SHEET_TURNS[quarter_turns].inverse()
    box = Rectangle(sheet.cropbox) & Rectangle(sheet.mediabox)
    return to_unit_square @ turn_back @ Matrix(box.width, 0, 0, box.height, box.llx, box.lly)


def _unused_font_name(sheet: pikepdf.Page) -> Name:
    """Return a name that none of a sheet's fonts has. An earlier export may have added one."""
    taken = sheet.resources.get(Name.Font, pikepdf.Dictionary())
    names = (Name(f"/ScriptidText{number}") for number in count())
    return next(name for name in names if name not in taken)


def _level_spans(line: Node, to_level: Matrix, slope: float) -> list[Span]:
    """Return the spans to set for a line, in the space where `to_level` makes it horizontal."""
    direction = line.region.direction
    words = [[_span(node, to_level) for node in run] for run in unspaced_runs(word_nodes(line))]
    words = words or spread_words(line.text, _span(line, to_level), direction == "rtl")
    if not words:
        return []
    spans = [*aligned(words, slope)]
    if direction == "ttb":
        # PDFium takes texts that start at one height for a line, and sorts them from left to
        # right. A space at the foot of each column keeps it apart from the next.
        last = spans[-1]
        spans.append(replace(last, text=" ", left=last.right, right=last.right + 1))
    return spans


def _span(node: Node, to_level: Matrix) -> Span:
    """Return a word or line with its box as it lies once `to_level` has turned it."""
    x, y, width, height = node.region.box
    box = to_level.transform(Rectangle(x, y, x + max(width, 1), y + max(height, 1)))
    return Span(
        text=visual_order(node.text),
        left=box.llx,
        right=box.urx,
        middle_y=box.lly + box.height / 2,
        height=box.height,
    )
