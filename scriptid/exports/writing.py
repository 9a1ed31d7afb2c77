"""What a worker does for an export: it makes the files of some pages or documents.

OUT is the output folder. Its ledger lists the files that scriptid has written there, with their
hashes, and is kept in numbered parts. `ledger_part` is the one in which a job enters its files.
`put_in_place` enters and writes them, and leaves alone any file that somebody else wrote or edited.
"""

import errno
import gc
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from scriptid.archive import Archive
from scriptid.errors import FatalError, Unavailable
from scriptid.execution import allow
from scriptid.exports.content import PageContent, with_text
from scriptid.exports.folder.destination import Content, digest_of
from scriptid.exports.folder.ledger import Entry
from scriptid.exports.folder.placing import NewFile, Written, put_in_place
from scriptid.exports.format import (
    DocumentContent,
    DocumentFormat,
    FailedPage,
    PageFiles,
    PageFormat,
)
from scriptid.exports.images import (
    ImageFile,
    image_file,
    is_on_image_server,
    needs_own_image,
    source_of,
)
from scriptid.exports.opening import PAGE_ERRORS
from scriptid.exports.pages import IndexedPage, each_page, page_of, without_content
from scriptid.exports.target import Target
from scriptid.storage.names import name_of
from scriptid.storage.scratch import scratch_folder

SECONDS_A_PAGE = 600.0  # after which a worker counts as hung


@dataclass(frozen=True)
class DueFiles:
    """The files to write for one page."""

    stem: str  # their path below OUT, without a suffix
    suffixes: Sequence[str]
    stamp: str  # a digest of what they are made from, for the ledger
    image: str | None  # the path of the page's image, if OUT has that already


@dataclass(frozen=True)
class PagesJob:
    """Some pages whose files a worker is to write."""

    pages: pa.Table  # as `load_pages` gives them
    due: Sequence[DueFiles]  # one for each page
    replaceable: Mapping[str, Entry]  # by path, our unedited files under these pages' names

    def failed_pages(self, cause: str) -> list[FailedPage]:
        """Return what to report if the whole job fails, which is each of its pages."""
        return [(page_of(row), cause) for row in without_content(self.pages).to_pylist()]


@dataclass(frozen=True)
class DocumentJob:
    """One file of one document that a worker is to write."""

    pages: pa.Table  # as `load_pages` gives them
    name: str  # of the kind of file, such as `document.pdf`
    path: str  # below OUT
    stamp: str  # a digest of what it is made from, for the ledger
    summary: dict[str, Any]  # as in `DocumentContent`
    files: Mapping[str, PageFiles]  # as in `DocumentContent`
    earlier: Entry | None  # our unedited file at this path, if there is one

    def failed_pages(self, cause: str) -> list[FailedPage]:
        """Return what to report if the whole job fails: the first page stands for the document."""
        rows = without_content(self.pages[:1]).to_pylist()
        return [(page_of(row), f"it has no {self.name}: {cause}") for row in rows]


def write_pages(
    target: Target, ledger_part: int, archive: Archive, jobs: Sequence[PagesJob]
) -> Generator[Written | Exception, None, None]:
    """Write each job's files into OUT, and yield its outcome, or the error of a scan it needed."""
    writers = {output.name: output.writer for output in target.outputs(PageFormat)}
    for job in jobs:
        files: list[NewFile] = []
        try:
            with _no_garbage_collection():
                for indexed, due in zip(each_page(job.pages), job.due, strict=True):
                    allow(SECONDS_A_PAGE)
                    files += _page_files(target, archive, indexed, due, writers)
        except PAGE_ERRORS as error:  # only where images are needed, and a job then has one page
            yield error
        else:
            yield put_in_place(target.folder, ledger_part, files, job.replaceable)


def _page_files(
    target: Target,
    archive: Archive,
    indexed: IndexedPage,
    due: DueFiles,
    writers: Mapping[str, PageFormat],
) -> Iterator[NewFile]:
    """Yield a page's files that are due, after its image if OUT needs one and has none yet."""
    page = indexed.page

    def new_file(path: str, stamp: str, data: bytes) -> NewFile:
        entry = Entry(
            path=path,
            document=page.document,
            pages=[str(page.page_id)],
            scans=[indexed.scan],
            stamp=stamp,
            digest=digest_of(data),
        )
        return entry, data

    image_path = due.image
    due_writers = [writers[suffix] for suffix in due.suffixes]
    if not image_path and (image := _image_for(target, archive, indexed, due_writers)):
        image_path = f"{due.stem}.{image.suffix}"
        yield new_file(image_path, indexed.scan, image.data)  # it depends on the scan alone

    source = source_of(archive, indexed.ref)
    lines = indexed.transcript.lines if indexed.transcript else ()
    blocks = with_text(indexed.blocks(), indexed.transcript)
    for suffix, writer in zip(due.suffixes, due_writers, strict=True):
        content = PageContent(
            page=page,
            blocks=blocks,
            image=name_of(image_path) if image_path and writer.media_type else source,
            path=f"{due.stem}.{suffix}",
            base_url=target.base_url,
            engines=sorted({line.engine for line in lines}),
        )
        yield new_file(content.path, due.stamp, writer.render(content))


def _image_for(
    target: Target, archive: Archive, indexed: IndexedPage, writers: Sequence[PageFormat]
) -> ImageFile | None:
    """Return the image that must lie beside a page's files in these formats, if one must.

    A site and a workspace need one. Otherwise it is only for a source that other tools would
    misread.
    """
    if any(map(target.needs_web_image, writers)) and not is_on_image_server(indexed.ref):
        return image_file(archive, indexed, for_web=True)
    if not any(writer.media_type for writer in writers):
        return None
    if target.is_workspace:
        return image_file(archive, indexed)
    with suppress(*PAGE_ERRORS):  # an index can be exported without its archive
        if needs_own_image(archive, indexed.ref):
            return image_file(archive, indexed)
    return None


def write_documents(
    target: Target, ledger_part: int, archive: Archive, jobs: Sequence[DocumentJob]
) -> Generator[Written, None, None]:
    """Make each job's file in a temporary folder, put it into OUT, and yield the outcome."""
    writers = {output.name: output.writer for output in target.outputs(DocumentFormat)}
    for job in jobs:
        content = DocumentContent(
            pages=partial(_each_page_with_timeout, job.pages),
            archive=archive,
            summary=job.summary,
            path=job.path,
            base_url=target.base_url,
            replace_text=target.replace_text,
            files=job.files,
        )
        with _explaining_scratch_errors(), scratch_folder() as scratch:
            draft = scratch / "draft"
            with draft.open("wb") as sink:
                left_out = writers[job.name].write(content, sink) or ()
            written = _place_document(target, ledger_part, job, draft, left_out)
        yield written


def _each_page_with_timeout(pages: pa.Table) -> Iterator[IndexedPage]:
    """Yield loaded pages, and restart the worker's timeout at each, as a document may be long."""
    for indexed in each_page(pages):
        allow(SECONDS_A_PAGE)
        yield indexed


def _place_document(
    target: Target,
    ledger_part: int,
    job: DocumentJob,
    draft: Content,
    left_out: Sequence[FailedPage],
) -> Written:
    """Put a document's new file into OUT, unless it is empty or lacks a page that the old one has.

    `left_out` are the pages that the new file lacks. If any of those is a failure to report, the
    file gets no stamp, so that the next run makes it again.
    """
    rows = job.pages.select(["page_id", "scan", "document"]).to_pylist()
    left_out_ids = {page.page_id for page, _ in left_out}
    included = [row for row in rows if row["page_id"] not in left_out_ids]
    in_old_file: set[str | None] = set()
    if job.earlier:
        old_scans = set(job.earlier.scans)
        in_old_file.update(job.earlier.pages)
        in_old_file.update(row["page_id"] for row in rows if row["scan"] in old_scans)
    # A page that failed in the index was reported then. It counts here only if the old file has it.
    failures = [
        (page, cause)
        for page, cause in left_out
        if page.status == "ok" or page.page_id in in_old_file
    ]
    if not included or left_out_ids & in_old_file:
        outcome = "its document's file is kept as it was" if job.earlier else "it has no file"
        return Written(failures=[(page, f"{cause}, so {outcome}") for page, cause in failures])

    entry = Entry(
        path=job.path,
        document=rows[0]["document"],
        pages=[row["page_id"] for row in included],
        scans=[row["scan"] for row in included if row["scan"]],
        stamp=None if failures else job.stamp,
        digest=digest_of(draft),
    )
    replaceable = {job.path: job.earlier} if job.earlier else {}
    written = put_in_place(target.folder, ledger_part, [(entry, draft)], replaceable)
    written.failures = [(page, f"it is not in {job.name}: {cause}") for page, cause in failures]
    return written


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Pause Python's cycle collector, to save time. A job makes many objects, and no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _explaining_scratch_errors() -> Iterator[None]:
    """Stop the run if the temporary folder is full. Any other `OSError` fails only this file."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise FatalError(
                "The disk of the temporary folder is full. Make room, or name another in TMPDIR."
            ) from error
        raise Unavailable(f"cannot write a temporary file: {error}") from error
