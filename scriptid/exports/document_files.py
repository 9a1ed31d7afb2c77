"""Chooses which of a part's document files are due, such as PDFs, and makes their jobs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive.references import digest
from scriptid.exports.catalogue.evidence import Evidence
from scriptid.exports.folder.ledger import Entry, State
from scriptid.exports.format import DocumentFormat
from scriptid.exports.inventory import Inventory
from scriptid.exports.page_files import PageFileChooser
from scriptid.exports.pages import PAGE_ORDER, without_content
from scriptid.exports.plan import ExportPart
from scriptid.exports.target import Output
from scriptid.exports.writing import DocumentJob
from scriptid.index import sql
from scriptid.index.corrections import log
from scriptid.index.queries.documents import documents
from scriptid.storage.store import Store

Row = dict[str, Any]


class _DueFile(NamedTuple):
    document: str
    output: Output[DocumentFormat]
    path: str
    stamp: str  # a digest of what the file will be made from


class DocumentFileChooser:
    """Says which documents need their own files written, once `page_chooser` has seen all pages."""

    def __init__(
        self, part: ExportPart, inventory: Inventory, page_chooser: PageFileChooser
    ) -> None:
        self._part = part
        self._target = part.target
        self._inventory = inventory
        self._page_chooser = page_chooser
        self._paths_in_use: set[str] = set()
        self.outputs = part.target.outputs(DocumentFormat)

    def may_need_content(self) -> bool:
        """Say whether a file may be due that needs the pages' regions and text, as a PDF does."""
        for output in self.outputs:
            paths = (self._path_of(document.name, output) for document in self._part.documents)
            may_be_due = output.is_asked or any(path in self._inventory.ours for path in paths)
            if output.writer.needs_scans and may_be_due:
                return True
        return False

    def jobs(self, pages: pa.Table) -> tuple[Iterator[DocumentJob], int]:
        """Return a job for each file that is due, and how many there are.

        `pages` are all those of the part, as `load_pages` gives them, in any order.
        """
        rows_of = _rows_by_document(pages)
        all_ids = pages["page_id"].combine_chunks()
        page_ids = {name: all_ids.take(rows).to_pylist() for name, rows in rows_of.items()}
        due = [
            file
            for output in self.outputs
            for document in rows_of
            if (file := self._due_file(document, output, page_ids[document]))
        ]
        needs_summaries = any(not file.output.writer.needs_scans for file in due)
        summaries = _summaries(pages, self._target.store) if needs_summaries else {}
        page_files = self._page_chooser.files_by_page() if due else {}
        jobs = (
            DocumentJob(
                pages=pages.take(rows_of[file.document]),
                name=file.output.name,
                path=file.path,
                stamp=file.stamp,
                summary=summaries.get(file.document, {}),
                files={page_id: page_files[page_id] for page_id in page_ids[file.document]},
                earlier=self._inventory.ours.get(file.path),
            )
            for file in due
        )
        return jobs, len(due)

    def state_of(self, entry: Entry) -> State:
        """Return "displaced" for a document's file that now goes by its other name, else "current".

        The other name has a percent sign: see `Target.path_of`. A file in a format that this run
        does not write stays current.
        """
        name = entry.path.removeprefix(self._target.prefix(entry.document)).replace("%", "")
        is_of_this_run = any(output.name == name for output in self.outputs)
        return "displaced" if is_of_this_run and entry.path not in self._paths_in_use else "current"

    def _due_file(
        self, document: str, output: Output[DocumentFormat], page_ids: Sequence[str]
    ) -> _DueFile | None:
        """Return a document's file if it is missing or out of date.

        Somebody else's file under that name is noted as left alone.
        """
        path = self._path_of(document, output)
        self._paths_in_use.add(path)
        replaces_text = self._target.replace_text and output.writer.needs_scans
        stamp = digest([replaces_text, *sorted(self._page_chooser.stamps[document])])
        file = _DueFile(document, output, path, stamp)
        if earlier := self._inventory.ours.get(path):
            return file if earlier.stamp != stamp else None
        if not self._page_chooser.may_add_file(output, page_ids):
            return None
        if path in self._inventory.present:
            self._inventory.left_alone[document].add(path)
            return None
        return file

    def _path_of(self, document: str, output: Output[DocumentFormat]) -> str:
        return self._target.path_of(document, output.name, self._part.clashing_folders)


def _rows_by_document(pages: pa.Table) -> dict[str, pa.Array]:
    """Return the numbers of each document's rows in a table, in the order of its pages."""
    rows = pc.sort_indices(pages, PAGE_ORDER)
    runs = pc.run_end_encode(pages["document"].take(rows).combine_chunks())
    bounds = pairwise([0, *runs.run_ends.to_pylist()])
    return {
        document: rows[start:end]
        for document, (start, end) in zip(runs.values.to_pylist(), bounds, strict=True)
    }


def _summaries(pages: pa.Table, store: Store) -> dict[str, Row]:
    """Return each document's row of `documents`, with the `evidence` for each of its scripts."""
    with sql.connect(store) as database:
        database.register("loaded", without_content(pages))
        rows = database.sql(f"FROM {documents('loaded')}").to_arrow_table().to_pylist()
        evidence = Evidence(database, "loaded", log.load(store))
    return {row["document"]: row | {"evidence": evidence.scripts_of(row)} for row in rows}
