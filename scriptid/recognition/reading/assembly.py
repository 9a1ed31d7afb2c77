"""Puts the runs of a line together as its text, with each word's box on the page."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from scriptid.recognition.crops.confidence import confidence_of, mean_word_confidence
from scriptid.recognition.crops.crop import Crop, Word, text_of
from scriptid.records import Region
from scriptid.transcripts import TextLine, TextWord

UNSPACED = {"Hani", "Hans", "Hant", "Jpan", "Thai", "Laoo", "Khmr", "Mymr"}
SPACE = 8  # columns of a strip; a narrower gap beside an unspaced script is no space
# Stains and ornaments are taken for lines too. A line is dropped as one of those if the confidences
# of its script and of its words are both below these.
STAIN_SCRIPT_CONFIDENCE = 0.5
STAIN_WORD_CONFIDENCE = 0.3


@dataclass(frozen=True)
class ReadRun:
    """A part of a line that is in one script, with what an engine has read in it."""

    crop: Crop
    words: Sequence[Word]
    language: str | None
    engine: str


def text_line(line: Region, runs: Sequence[ReadRun], page_size: Sequence[int]) -> TextLine | None:
    """Join a line's runs, which are in logical order. Return None if it has no text, or is a stain.

    The line takes the script, language and engine that most of its letters have.
    """
    runs = [run for run in runs if run.words]
    words = [word for run in runs for word in run.words]
    if not words or _is_stain(line, words):
        return None
    letters = Counter[tuple[str, str | None, str]]()
    for run in runs:
        letters[run.crop.script, run.language, run.engine] += len(text_of(run.words))
    [((script, language, engine), _)] = letters.most_common(1)
    has_boxes = all(word.span for word in words)
    boxed = (_boxed(word, run, page_size) for run in runs for word in run.words)
    return TextLine.of(
        replace(line, script=script),
        language=language,
        text=unicodedata.normalize("NFC", _joined_text(runs)),
        confidence=confidence_of(words),
        engine=engine,
        words=tuple(boxed) if has_boxes else (),
    )


def _is_stain(line: Region, words: Sequence[Word]) -> bool:
    confidence = mean_word_confidence(words)
    if confidence is None:
        return False
    return line.confidence < STAIN_SCRIPT_CONFIDENCE and confidence < STAIN_WORD_CONFIDENCE


def _joined_text(runs: Sequence[ReadRun]) -> str:
    text = text_of(runs[0].words)
    for before, run in pairwise(runs):
        if _has_space_between(before.crop, run.crop):
            text += " "
        text += text_of(run.words)
    return text


def _has_space_between(one: Crop, other: Crop) -> bool:
    gap = max(one.span[0], other.span[0]) - min(one.span[1], other.span[1])
    return gap >= SPACE or UNSPACED.isdisjoint([one.script, other.script])


def _boxed(word: Word, run: ReadRun, page_size: Sequence[int]) -> TextWord:
    """Return a word with the upright box around its ink, kept inside the page."""
    crop = run.crop
    start, end = word.span or crop.span
    without_ink = start, crop.box.top, end, crop.box.bottom
    left, top, right, bottom = crop.strip.ink_box(start, end) or without_ink
    corners = crop.strip.on_page([left, right, right, left], [top, top, bottom, bottom])
    x, y = np.clip(corners.min(axis=0), 0, np.subtract(page_size, 1)).astype(int).tolist()
    far_x, far_y = np.minimum(np.ceil(corners.max(axis=0)), page_size).astype(int).tolist()
    return TextWord(
        x=x,
        y=y,
        width=max(far_x - x, 1),
        height=max(far_y - y, 1),
        text=unicodedata.normalize("NFC", word.text),
        confidence=None if word.confidence is None else round(word.confidence, 4),
        script=crop.script,
        language=run.language,
    )
