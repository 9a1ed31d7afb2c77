"""A searchable PDF for each document: its scans, under the text that OCR has read."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from scriptid.archive import PageRef
from scriptid.exports.pages import Indexed
from scriptid.exports.pdf import PdfPage, write_pdf
from scriptid.exports.run import Export


def write_documents(export: Export) -> None:
    digests: dict[PageRef, str | None] = {}

    def counted(pages: Iterable[Indexed]) -> Iterator[PdfPage]:
        for found in pages:
            export.summary.pages_without_text += found.page.status == "ok" and not found.transcript
            digests[found.ref] = found.digest
            yield found.page, found.ref, found.transcript

    for _, pages in groupby(export.pages(), lambda found: found.page.document):
        for page, cause in write_pdf(export.folder, export.archive, counted(pages), digests):
            if page.status == "ok":
                export.summary.note_unread(page, cause)
        export.summary.files += 1
        digests.clear()


FORMAT = write_documents
