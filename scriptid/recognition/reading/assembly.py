"""Puts the runs of a line together as its text, with each word's box on the page."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scriptid.recognition.reading.crops import Crop, Word, text_of
from scriptid.records import Region
from scriptid.transcripts import TextLine, TextWord

UNSPACED = {"Hani", "Hans", "Hant", "Jpan", "Thai", "Laoo", "Khmr", "Mymr"}
SPACE = 8  # columns of a strip; a narrower gap beside an unspaced script is no space
# Stains and ornaments are taken for lines too. Where both the line's script and its text are as
# doubtful as this, it was never text.
STRAY_SCRIPT, STRAY_TEXT = 0.5, 0.3


@dataclass(frozen=True)
class Run:
    crop: Crop
    words: Sequence[Word]
    language: str | None
    engine: str


def text_line(line: Region, runs: Sequence[Run], size: Sequence[int]) -> TextLine | None:
    """`runs` are in logical order, on a page of this `size`."""
    runs = [run for run in runs if run.words]
    words = [word for run in runs for word in run.words]
    if not runs:
        return None
    confidence = _mean_confidence(words)
    if line.confidence < STRAY_SCRIPT and confidence is not None and confidence < STRAY_TEXT:
        return None
    text, letters = "", Counter[tuple[str, str | None, str]]()
    for before, run in zip([None, *runs], runs, strict=False):
        text += " " * bool(before and _are_spaced(before.crop, run.crop)) + text_of(run.words)
        letters[run.crop.script, run.language, run.engine] += len(text_of(run.words))
    [((script, language, engine), _)] = letters.most_common(1)
    is_placed = all(word.span for word in words)
    return TextLine(
        order=line.order,
        x=line.x,
        y=line.y,
        width=line.width,
        height=line.height,
        angle=line.angle,
        direction=line.direction,
        script=script,
        language=language,
        text=unicodedata.normalize("NFC", text),
        confidence=confidence,
        engine=engine,
        words=tuple(_placed(word, run, size) for run in runs for word in run.words if is_placed),
    )


def _mean_confidence(words: Sequence[Word]) -> float | None:
    known = [(word.confidence, len(word.text)) for word in words if word.confidence is not None]
    return round(sum(c * n for c, n in known) / sum(n for _, n in known), 4) if known else None


def _are_spaced(a: Crop, b: Crop) -> bool:
    gap = max(a.box[0], b.box[0]) - min(a.box[2], b.box[2])
    return gap >= SPACE or not {a.script, b.script} & UNSPACED


def _placed(word: Word, run: Run, size: Sequence[int]) -> TextWord:
    crop = run.crop
    start, end = word.span or crop.box[::2]
    left, top, right, bottom = crop.strip.ink_box(start, end) or (
        start,
        crop.box[1],
        end,
        crop.box[3],
    )
    corners = crop.strip.on_page([left, right, right, left], [top, top, bottom, bottom])
    x, y = np.clip(corners.min(axis=0), 0, np.subtract(size, 1)).astype(int).tolist()
    far_x, far_y = np.minimum(np.ceil(corners.max(axis=0)), size).astype(int).tolist()
    return TextWord(
        x=x,
        y=y,
        width=max(far_x - x, 1),
        height=max(far_y - y, 1),
        text=unicodedata.normalize("NFC", word.text),
        confidence=_mean_confidence([word]),
        script=crop.script,
        language=run.language,
    )
