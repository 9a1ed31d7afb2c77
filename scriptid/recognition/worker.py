"""What a worker does for `scriptid ocr`: read pages."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from scriptid.archive import Archive, Raster
from scriptid.errors import Unavailable, UnreadablePage, fatal
from scriptid.exports.images import scan_of
from scriptid.exports.pages import Indexed
from scriptid.index.manifest import open_index
from scriptid.models import Model
from scriptid.recognition import keys
from scriptid.recognition.deciding import with_earlier_lines
from scriptid.recognition.passages import whole_page
from scriptid.recognition.reading.lines import bands, page_lines
from scriptid.recognition.reading.page import PageReader
from scriptid.recognition.settings import DocumentSettings
from scriptid.storage.waiting import waiting
from scriptid.transcripts import Transcript


@dataclass(frozen=True)
class Task:
    found: Indexed
    transcript: Transcript  # to be filled with lines
    settings: DocumentSettings
    known: Mapping[str, Sequence[str]]  # the languages of its document, by script


def read_pages(
    index: str, archive: Archive, tasks: Sequence[Task]
) -> Generator[Transcript | Exception, None, None]:
    for task in tasks:
        try:
            yield _read(index, archive, task)
        except (UnreadablePage, Unavailable) as error:
            yield error


def _read(index: str, archive: Archive, task: Task) -> Transcript:
    found = task.found
    page = found.page
    size = page.width or 1, page.height or 1
    pixels = scan_of(archive, found).pixels(1)
    if pixels.shape[::-1] != size:  # a PDF's may be rounded, or finer than when it was indexed
        pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    blocks = found.blocks()
    analysis = None
    if blocks and not any(line.children for block in blocks for line in block.children):
        model, expect = _model(index, page.model)
        scan = Raster("page", lambda _: pixels, size)
        analysis = model.analyse(scan, expect=expect, words=True, segmentation=found.segmentation)
    blocks = blocks or bands(whole_page(page), pixels)
    reader = PageReader(page, pixels, task.settings.table, task.settings.languages, task.known)
    lines = tuple(reader.read(page_lines(page, blocks, found.segmentation, analysis)))
    missing = reader.recogniser.missing
    transcript = replace(
        task.transcript,
        key=keys.with_missing(task.transcript.key, missing),
        reader=keys.with_missing(str(task.transcript.reader), missing),
        lines=lines,
        status="left out" if missing and not lines else "read",
    )
    return with_earlier_lines(transcript, found)


@lru_cache(maxsize=2)
def _model(index: str, fingerprint: str | None) -> tuple[Model, Sequence[str]]:
    """Return the index's copy of the model that labelled a page, and the expected scripts."""
    with waiting(), fatal():
        store, manifest = open_index(index)
        name = fingerprint if fingerprint in manifest.models else manifest.settings.model
        return Model.from_files(manifest.model_files(store, str(name))), manifest.settings.expect
