"""What OCR has read on a page."""

from dataclasses import dataclass

from scriptid.records import Direction


@dataclass(frozen=True, slots=True, kw_only=True)
class TextWord:
    """A word, boxed upright in the page's pixels at full size."""

    x: int
    y: int
    width: int
    height: int
    text: str  # in logical order and NFC, with no space
    confidence: float | None  # of the text, from 0 to 1; None if the engine gives none
    script: str
    language: str | None  # ISO 639-3


@dataclass(frozen=True, slots=True, kw_only=True)
class TextLine:
    """The text of the line region with the same `order`, or of a line that the engine found."""

    order: int
    x: int
    y: int
    width: int
    height: int
    angle: float
    direction: Direction
    script: str
    language: str | None  # that of most of its letters
    text: str  # the words in logical order, with a space wherever the page has one
    confidence: float | None
    engine: str
    words: tuple[TextWord, ...]  # in logical order; none if the engine gives no boxes


@dataclass(frozen=True, slots=True)
class Transcript:
    """A page's lines that have text, in reading order."""

    key: str  # a digest of the lines, routes and languages that it was read with, but of no name
    lines: tuple[TextLine, ...]
    labels: str = ""  # the rotation and the lines' labels, by which a later correction is noticed
