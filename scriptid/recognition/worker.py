"""What a worker does for `scriptid ocr`: read pages."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from scriptid.archive import Archive, Raster
from scriptid.errors import Unavailable, UnreadablePage, fatal
from scriptid.exports.opening import scan_of
from scriptid.exports.pages import IndexedPage
from scriptid.index.manifest import open_index
from scriptid.models import Model
from scriptid.recognition import keys
from scriptid.recognition.deciding import with_earlier_lines
from scriptid.recognition.gate import judged
from scriptid.recognition.passages import whole_page
from scriptid.recognition.reading.lines import bands, page_lines
from scriptid.recognition.reading.page import PageReader
from scriptid.recognition.settings import DocumentSettings
from scriptid.storage.waiting import waiting
from scriptid.transcripts import TextLine, Transcript


@dataclass(frozen=True)
class Task:
    """A page that is to be read."""

    found: IndexedPage
    transcript: Transcript  # to be filled with lines
    settings: DocumentSettings
    gate: float  # the confidence that its text must have
    document_languages: Mapping[str, Sequence[str]]  # by script


def read_pages(
    index: str, archive: Archive, tasks: Sequence[Task]
) -> Generator[Transcript | Exception, None, None]:
    """Yield each page's judged transcript, or the error that kept it from being read."""
    for task in tasks:
        try:
            yield _read(index, archive, task)
        except (UnreadablePage, Unavailable) as error:
            yield error


def _read(index: str, archive: Archive, task: Task) -> Transcript:
    lines, missing = read_lines(index, task, pixels_of(archive, task.found))
    transcript = replace(
        task.transcript,
        key=keys.with_missing(task.transcript.key, missing),
        reader=keys.with_missing(str(task.transcript.reader), missing),
        lines=tuple(lines),
        status="left out" if missing else "unreadable",  # unless it has lines to judge
    )
    return with_earlier_lines(judged(transcript, task.gate), task.found)


def pixels_of(archive: Archive, found: IndexedPage) -> np.ndarray:
    """Return a page in gray, at the size that its regions are measured in."""
    size = found.page.width or 1, found.page.height or 1
    pixels = scan_of(archive, found).pixels(1)
    if pixels.shape[::-1] == size:
        return pixels
    # A PDF's page may be rounded, or finer than when it was indexed.
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def read_lines(index: str, task: Task, pixels: np.ndarray) -> tuple[list[TextLine], set[str]]:
    """Return a page's lines of text, and what would have been used had it been installed."""
    found = task.found
    page = found.page
    blocks = found.blocks()
    analysis = None
    has_words = any(line.children for block in blocks for line in block.children)
    if blocks and not has_words:
        model, expect = _model(index, page.model)
        scan = Raster("page", lambda _: pixels, (pixels.shape[1], pixels.shape[0]))
        analysis = model.analyse(scan, expect=expect, words=True, segmentation=found.segmentation)
    blocks = blocks or bands(whole_page(page), pixels)
    settings = task.settings
    reader = PageReader(page, pixels, settings.table, settings.languages, task.document_languages)
    lines = reader.read(page_lines(page, blocks, found.segmentation, analysis))
    return lines, reader.recogniser.missing


@lru_cache(maxsize=2)
def _model(index: str, fingerprint: str | None) -> tuple[Model, Sequence[str]]:
    """Return the index's copy of the model that labelled a page, and the expected scripts."""
    with waiting(), fatal():
        store, manifest = open_index(index)
        name = fingerprint if fingerprint in manifest.models else manifest.settings.model
        return Model.from_files(manifest.model_files(store, str(name))), manifest.settings.expect
