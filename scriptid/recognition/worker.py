"""What a worker does for `scriptid ocr`: get each page's text, and keep its files up to date."""

from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import cast

import cv2
import numpy as np

from scriptid.archive import Archive, Raster
from scriptid.archive.references import digest
from scriptid.errors import Unavailable, UnreadablePage
from scriptid.exports.content import Node, PageContent, with_text
from scriptid.exports.formats import FORMATS
from scriptid.exports.images import image_of, source_of, with_scans
from scriptid.exports.pages import Indexed
from scriptid.exports.run import PageFormat
from scriptid.index.manifest import open_index
from scriptid.index.text.validity import labels_of
from scriptid.models import Model
from scriptid.recognition import keys
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.folder import SUFFIXES, Record, TextFolder
from scriptid.recognition.passages import passages_of, whole_page
from scriptid.recognition.reading.languages import routes_with_languages
from scriptid.recognition.reading.lines import bands, page_lines
from scriptid.recognition.reading.page import PageReader
from scriptid.recognition.routes import Route, RouteTable
from scriptid.records import Region
from scriptid.scripts import NO_TEXT, script_name
from scriptid.storage.waiting import waiting
from scriptid.transcripts import Transcript


@dataclass(frozen=True)
class OcrSpec:
    """What every page of a run shares."""

    run: str
    index: str
    out: str
    table: RouteTable
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Task:
    found: Indexed
    is_wanted: bool = True  # or else it is only cleared of another page's files
    languages: Sequence[str] = ()  # the user's
    known: Mapping[str, Sequence[str]] = field(default_factory=dict)  # its document's, by script


@dataclass
class Result:
    was_read: bool | None = None  # None if there was nothing for an engine to do
    new: Transcript | None = None  # its text, if the index lacks it
    letters: Counter[tuple[str, str]] = field(default_factory=Counter)  # by script and language
    left: set[str] = field(default_factory=set)
    missing: Sequence[str] = ()
    error: str | None = None


def scan_of(found: Indexed) -> str:
    """Return a name for what a page shows. An index of format 1 may not have its digest yet."""
    return found.digest or digest([found.ref.key, found.ref.version])


def lacking(table: RouteTable) -> dict[Route, str]:
    """Return what this machine lacks for each route that it cannot run."""
    engines = {name: ENGINES.get(name) for name in {route.runner for route in table.routes}}
    routes = ((route, engines[route.runner]) for route in routes_with_languages(table))
    return {route: lack for route, engine in routes if engine and (lack := engine.lacks(route))}


def read_pages(
    spec: OcrSpec, archive: Archive, tasks: Sequence[Task]
) -> Generator[Result | Exception, None, None]:
    worker = _Worker(spec, archive)
    for task in tasks:
        try:
            yield worker.process(task)
        except (UnreadablePage, Unavailable) as error:
            yield error


class _Worker:
    def __init__(self, spec: OcrSpec, archive: Archive) -> None:
        self._spec, self._archive, self._folder = spec, archive, TextFolder(spec.out)
        self._engines, self._lacking = set(ENGINES), lacking(spec.table)

    def process(self, task: Task) -> Result:
        found, page, table = task.found, task.found.page, self._spec.table
        record = self._folder.record(found.stem)
        if not record or record.scans != [scan_of(found)]:  # first, as the reading may fail
            if record or task.is_wanted:
                self._folder.clear(found.stem, record)
            record = None
        if not task.is_wanted:
            return Result()
        if page.status == "failed":
            return Result(left={"failed"})

        blocks = found.blocks()
        passages = [] if page.script == NO_TEXT else passages_of(page, blocks, table.find_reader)
        others = [p.route for p in passages if p.route.runner not in self._engines]
        is_ours = len(others) < len(passages)
        transcript, was_read = self._transcript(task, blocks, is_ours)
        result = Result(left={r.list_name for r in others}, missing=keys.missing_for(transcript))
        if is_ours or not passages:
            self._write(found, blocks, transcript, record)
            result.was_read = was_read
        elif record:
            self._folder.clear(found.stem, record)
        if not found.transcript or found.transcript.key != transcript.key:
            result.new = transcript
        for line in transcript.lines:
            for part in line.words or [line]:
                if part.language:
                    result.letters[part.script, part.language] += len(part.text)
        main = table.find_reader(page.script or "", bool(page.handwritten), False)
        lack = self._lacking.get(main)
        if lack in result.missing and page.script not in {ln.script for ln in transcript.lines}:
            result.error = f"nothing can read its {script_name(page.script or '')}: install {lack}"
        return result

    def _transcript(self, task: Task, blocks: list[Node], is_ours: bool) -> tuple[Transcript, bool]:
        """Return the page's text, and whether this run has read it."""
        found, spec = task.found, self._spec
        regions = [*_regions(blocks)]
        key = keys.reading_key(found.page, regions, spec.table, task.languages)
        kept, run = self._folder.transcript(scan_of(found))
        if kept and keys.is_current(kept, key, self._lacking.values()):
            return kept, run == spec.run  # a copy of a page counts as that page does
        if found.transcript and keys.is_current(found.transcript, key, self._lacking.values()):
            transcript, run = found.transcript, None
        else:
            labels = labels_of(found.page, [r for r in regions if r.level == "line"])
            transcript = self._read(task, blocks, key) if is_ours else Transcript(key, ())
            transcript, run = replace(transcript, labels=labels), spec.run
        self._folder.keep(scan_of(found), transcript, run)
        return transcript, run is not None

    def _read(self, task: Task, blocks: list[Node], key: str) -> Transcript:
        found, page = task.found, task.found.page
        [(_, scan)] = with_scans(
            self._archive, [found], lambda _: (page, found.ref), lambda _: found.digest
        )
        if isinstance(scan, Exception):
            raise scan
        pixels, size, analysis = scan.pixels(1), (page.width or 1, page.height or 1), None
        if pixels.shape[::-1] != size:  # a PDF's may be rounded, or finer than when it was indexed
            pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
        if blocks and not any(line.children for block in blocks for line in block.children):
            model, expect = _model(self._spec.index, page.model)
            scan = Raster("page", lambda _: pixels, size)
            analysis = model.analyse(
                scan, expect=expect, words=True, segmentation=found.segmentation
            )
        blocks = blocks or bands(whole_page(page), pixels)
        reader = PageReader(page, pixels, self._spec.table, task.languages, task.known)
        lines = reader.read(page_lines(page, blocks, found.segmentation, analysis))
        return Transcript(keys.with_missing(key, reader.recogniser.missing), tuple(lines))

    def _write(
        self, found: Indexed, blocks: list[Node], transcript: Transcript, record: Record | None
    ) -> None:
        """Write the files that are asked for and not there, and renew those of earlier runs."""
        page, stem, folder = found.page, found.stem, self._folder
        place = page.page_id, page.document, page.page, source_of(self._archive, found.ref)
        stamp = digest([transcript.key, *place])
        is_same = record is not None and record.stamp == stamp
        sizes = {s: record.sizes[s] for s in folder.whole_files(stem, record)} if record else {}
        due = [
            name
            for name, suffix in SUFFIXES.items()
            if (not is_same if suffix in sizes else name in self._spec.formats)
        ]
        if not due:
            return
        if record and not is_same:
            folder.clear(stem, record)
            sizes = {}
        image = image_of(folder, self._archive, page, found.ref, stem) if due != ["txt"] else ""
        if image.startswith(own := stem.rpartition("/")[2] + "."):  # it was written beside them
            sizes[image.removeprefix(own)] = None
        content = PageContent(page, with_text(blocks, transcript), image)
        files = {SUFFIXES[name]: cast(PageFormat, FORMATS[name]).render(content) for name in due}
        sizes |= {suffix: len(data) for suffix, data in files.items()}
        folder.write_files(stem, Record(page.document, [scan_of(found)], stamp, sizes), files)


def _regions(nodes: Sequence[Node]) -> Generator[Region, None, None]:
    for node in nodes:
        yield node.region
        yield from _regions(node.children)


@lru_cache(maxsize=2)
def _model(index: str, fingerprint: str | None) -> tuple[Model, Sequence[str]]:
    """Return the index's copy of the model that labelled a page, and the expected scripts."""
    with waiting():
        store, manifest = open_index(index)
        name = fingerprint if fingerprint in manifest.models else manifest.settings.model
        return Model.from_files(manifest.model_files(store, str(name))), manifest.settings.expect
