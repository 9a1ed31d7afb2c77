"""What OCR has read on a page."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from scriptid.records import Box, Direction, Region

TextStatus = Literal["read", "unreadable", "left out"]
SERVER_ENGINE = "openai"  # a vision-language model, which reads print and handwriting alike


class TextWord(NamedTuple):
    """A word, boxed upright in the page's pixels. A tuple, because an export makes millions."""

    x: int
    y: int
    width: int
    height: int
    script: str
    language: str | None  # ISO 639-3
    text: str  # in logical order and NFC, with no space
    confidence: float | None  # of the text, from 0 to 1; None if the engine gives none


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
    confidence: float | None  # what the quality gate judges; None if the engine gives none
    engine: str
    words: tuple[TextWord, ...]  # in logical order; none if the engine gives no boxes

    @classmethod
    def of(
        cls,
        line: Region,
        *,
        text: str,
        language: str | None,
        engine: str,
        confidence: float | None = None,
        words: tuple[TextWord, ...] = (),
    ) -> Self:
        """Return the text of a line region, with that region's place and script."""
        return cls(
            order=line.order,
            x=line.x,
            y=line.y,
            width=line.width,
            height=line.height,
            angle=line.angle,
            direction=line.direction,
            script=line.script,
            language=language,
            text=text,
            confidence=confidence,
            engine=engine,
            words=words,
        )

    @property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height


class Attempt(NamedTuple):
    """A route that a page was sent on to. It is kept so that no page is paid for twice."""

    reader: str  # a digest of the route's engine, model and prompt
    page: str  # the rotation and script that the page had
    problem: str | None  # why its answer was of no use


@dataclass(frozen=True, slots=True)
class Transcript:
    """One reading of a scan. `lines` are those that are published, in reading order."""

    key: str  # a digest of the regions, routes and languages that it was read with
    lines: tuple[TextLine, ...]
    labels: str = ""  # the rotation and the lines' labels, by which a later correction is noticed
    reader: str | None = None  # a digest of the engines and languages; release 0.2 kept none
    generation: int = 0  # of a scan's transcripts, the one with the highest is shown
    status: TextStatus = "read"  # "left out" if no engine here could read any of the page
    withheld: tuple[TextLine, ...] = ()  # read too badly to publish
    gate: float | None = None  # the confidence that its lines were judged by; release 0.2 had none
    attempts: tuple[Attempt, ...] = ()

    @property
    def confidence(self) -> float | None:
        """The mean over the letters that are published, or else over those that are withheld."""
        lines = self.lines or self.withheld
        known = [(line.confidence, len(line.text)) for line in lines if line.confidence is not None]
        letters = sum(length for _, length in known)
        total = sum(confidence * length for confidence, length in known)
        return round(total / letters, 4) if letters else None
