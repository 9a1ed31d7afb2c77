"""What a worker does for an export: make files, enter them in the ledger, and put them in place."""

import errno
import gc
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa

from scriptid.archive import Archive
from scriptid.errors import FatalError, Unavailable
from scriptid.execution import allow
from scriptid.exports.content import PageContent, with_text
from scriptid.exports.folder.destination import Content, digest_of
from scriptid.exports.folder.ledger import Entry, Ledger
from scriptid.exports.format import DocumentContent, DocumentFormat, PageFiles, PageFormat
from scriptid.exports.images import (
    PAGE_ERRORS,
    image_file,
    is_on_image_server,
    needs_own_image,
    scan_of,
    source_of,
)
from scriptid.exports.pages import Indexed, each_page
from scriptid.exports.target import Output, Target
from scriptid.records import Page
from scriptid.storage.names import name_of
from scriptid.storage.scratch import scratch_folder

SECONDS_A_PAGE = 600.0


@dataclass(frozen=True)
class PageOrder:
    """The files to write for one page."""

    stem: str
    stamps: Mapping[str, str]  # by each file's suffix
    image: str | None  # the path of its picture, if OUT has that already


@dataclass(frozen=True)
class PagesJob:
    pages: pa.Table
    orders: Sequence[PageOrder]
    replaceable: Mapping[str, Entry]  # the files of ours that these pages' names have


@dataclass(frozen=True)
class DocumentJob:
    pages: pa.Table
    name: str  # of the output
    path: str
    stamp: str
    summary: dict[str, Any]
    files: Mapping[str, PageFiles]
    earlier: Entry | None


@dataclass
class Written:
    entries: list[Entry] = field(default_factory=list)  # of the files that are now right
    changed: list[str] = field(default_factory=list)  # the paths among them that were written
    left_alone: list[Entry] = field(default_factory=list)
    ledger_file: str | None = None
    unread: list[tuple[Page, str]] = field(default_factory=list)  # with the cause


def write_pages(
    target: Target, part: int, archive: Archive, jobs: Sequence[PagesJob]
) -> Generator[Written | Exception, None, None]:
    outputs = {output.name: output for output in target.outputs(PageFormat)}
    for job in jobs:
        files: list[tuple[Entry, Content]] = []
        try:
            with _no_garbage_collection():
                for found, order in zip(each_page(job.pages), job.orders, strict=True):
                    allow(SECONDS_A_PAGE)
                    files += _page_files(target, archive, found, order, outputs)
        except PAGE_ERRORS as error:  # only where pictures are needed, and a job has one page
            yield error
        else:
            yield publish(target, part, files, job.replaceable)


def _page_files(
    target: Target,
    archive: Archive,
    found: Indexed,
    order: PageOrder,
    outputs: Mapping[str, Output[PageFormat]],
) -> Iterator[tuple[Entry, Content]]:
    page = found.page

    def file(suffix: str, stamp: str, data: bytes) -> tuple[Entry, bytes]:
        path = f"{order.stem}.{suffix}"
        shown = [str(page.page_id)], [found.scan]
        return Entry(path, page.document, *shown, stamp, digest_of(data)), data

    source = source_of(archive, found.ref)
    image = order.image
    writers = [outputs[suffix].writer for suffix in order.stamps]
    if not image and (picture := _picture(target, archive, found, writers)):
        entry, data = file(picture[0], found.scan, picture[1])
        image = entry.path
        yield entry, data
    lines = found.transcript.lines if found.transcript else ()
    blocks = with_text(found.blocks(), found.transcript)
    for suffix, stamp in order.stamps.items():
        writer = outputs[suffix].writer
        named = name_of(image) if image and writer.media_type else source
        content = PageContent(
            page=page,
            blocks=blocks,
            image=named,
            path=f"{order.stem}.{suffix}",
            base_url=target.base_url,
            engines=sorted({line.engine for line in lines}),
        )
        yield file(suffix, stamp, writer.render(content))


def _picture(
    target: Target, archive: Archive, found: Indexed, writers: Sequence[PageFormat]
) -> tuple[str, bytes] | None:
    """Return the suffix and bytes of the image that is to lie beside a page's files, if any."""
    if any(map(target.is_published, writers)) and not is_on_image_server(found.ref):
        return image_file(found.page, scan_of(archive, found), for_web=True)
    if not any(writer.media_type for writer in writers):
        return None
    if target.is_workspace:
        return image_file(found.page, scan_of(archive, found))
    with suppress(*PAGE_ERRORS):  # an index can be exported without its archive
        if needs_own_image(archive, found.ref):
            return image_file(found.page, scan_of(archive, found))
    return None


def write_documents(
    target: Target, part: int, archive: Archive, jobs: Sequence[DocumentJob]
) -> Generator[Written, None, None]:
    writers = {output.name: output.writer for output in target.outputs(DocumentFormat)}
    for job in jobs:
        content = DocumentContent(
            pages=partial(_each_page_in_time, job.pages),
            archive=archive,
            summary=job.summary,
            path=job.path,
            base_url=target.base_url,
            replace_text=target.replace_text,
            files=job.files,
        )
        with _room_for_scratch(), scratch_folder() as scratch:
            draft = scratch / "draft"
            with draft.open("wb") as sink:
                unread = [*(writers[job.name].write(content, sink) or ())]
            written = _publish_document(target, part, job, draft, unread)
        yield written


def _each_page_in_time(pages: pa.Table) -> Iterator[Indexed]:
    for found in each_page(pages):
        allow(SECONDS_A_PAGE)
        yield found


def _publish_document(
    target: Target, part: int, job: DocumentJob, draft: Content, unread: list[tuple[Page, str]]
) -> Written:
    """A file that lacks a page never takes the place of one that has it."""
    rows = job.pages.select(["page_id", "scan", "document"]).to_pylist()
    lacking = {page.page_id for page, _ in unread}
    shown = [row for row in rows if row["page_id"] not in lacking]
    had = set(job.earlier.pages if job.earlier else ())
    had_scans = set(job.earlier.scans if job.earlier else ())
    had |= {row["page_id"] for row in rows if row["scan"] in had_scans}
    # The index has already reported the pages that failed in it, unless one costs us something.
    failures = [(p, cause) for p, cause in unread if p.status == "ok" or p.page_id in had]
    if not shown or lacking & had:
        outcome = "its document's file is kept as it was" if job.earlier else "it has no file"
        return Written(unread=[(page, f"{cause}, so {outcome}") for page, cause in failures])
    entry = Entry(
        path=job.path,
        document=rows[0]["document"],
        pages=[row["page_id"] for row in shown],
        scans=[row["scan"] for row in shown if row["scan"]],
        stamp=None if failures else job.stamp,
        digest=digest_of(draft),
    )
    earlier = {job.path: job.earlier} if job.earlier else {}
    written = publish(target, part, [(entry, draft)], earlier)
    written.unread = [(page, f"it is not in {job.name}: {cause}") for page, cause in failures]
    return written


def publish(
    target: Target,
    part: int,
    files: Sequence[tuple[Entry, Content]],
    replaceable: Mapping[str, Entry],
) -> Written:
    """Put files in place, but over none that is not exactly what scriptid wrote, or would write."""
    folder = target.folder
    written = Written(ledger_file=Ledger(folder).add(part, [entry for entry, _ in files]))
    for entry, content in files:
        allow(SECONDS_A_PAGE)
        earlier = replaceable.get(entry.path)
        ours = [entry.digest, *([earlier.digest] if earlier else [])]
        if earlier and earlier.digest == entry.digest:
            written.entries.append(entry._replace(version=earlier.version))
        elif folder.write(entry.path, content, if_digest=ours):
            written.entries.append(entry._replace(version=folder.version(entry.path)))
            written.changed.append(entry.path)
        else:
            written.left_alone.append(entry)
    return written


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A job makes an object for each word and no cycles, so collecting only walks them in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _room_for_scratch() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise FatalError(
                "The disk of the temporary folder is full. Make room, or name another in TMPDIR."
            ) from error
        raise Unavailable(f"cannot write a temporary file: {error}") from error
