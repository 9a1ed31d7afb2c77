"""Chooses which of a part's page files are due, and makes the jobs that write them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from scriptid.archive.references import digest
from scriptid.exports.documents import PAGE_COLUMNS
from scriptid.exports.folder.ledger import Entry, State
from scriptid.exports.format import PageFiles, PageFormat
from scriptid.exports.images import IMAGE_SUFFIXES
from scriptid.exports.inventory import Inventory
from scriptid.exports.paths import stem_of
from scriptid.exports.plan import ExportPart
from scriptid.exports.target import VERSION, Output
from scriptid.exports.writing import DueFiles, PagesJob

Row = dict[str, Any]

PAGES_A_JOB = 100
# A page's stamp is a digest of these columns, which are all that its files depend on. The `size` of
# a source PDF stands for its own text and bookmarks, which are no part of its scans.
_STAMP_COLUMNS = [
    *PAGE_COLUMNS,
    *("scan", "size", "analysis", "text_digest", "text_status", "corrected"),
]


class _SeenPage(NamedTuple):
    """A page of the index, as far as the ledger is concerned with it."""

    page_id: str
    scan: str
    is_text_withdrawn: bool  # by a correction, or because OCR judged it unreadable


class PageFileChooser:
    """Is shown a part's pages, a shard at a time, and says which of their files must be written.

    It remembers each page, so that afterwards it can tell which files in OUT have lost theirs. If
    `only_pages` are given, the pages with other ids get no new files.
    """

    def __init__(
        self, part: ExportPart, inventory: Inventory, only_pages: Collection[str] | None
    ) -> None:
        target = part.target
        self._target = target
        self._inventory = inventory
        self._only_pages = only_pages
        self._outputs = target.outputs(PageFormat)
        self._needs_every_image = target.needs_every_image
        self._options_digest = digest([VERSION, target.archive.base, target.base_url])
        self._shared_numbers = {each.name: each.shared_numbers for each in part.documents}
        self._pages_by_stem: dict[str, _SeenPage] = {}

        # Each of these is by document.
        self.prefixes = {each.name: target.prefix(each.name) for each in part.documents}
        self.stamps = defaultdict[str, list[str]](list)
        self.pages_failed = Counter[str]()
        self.pages_without_text = Counter[str]()

    def choose(self, pages: pa.Table) -> dict[int, DueFiles]:
        """Take note of some loaded pages. Return the files that are due, by the page's row."""
        due = {}
        for number, row in enumerate(pages.select(_STAMP_COLUMNS).to_pylist()):
            stem, stamp = self._remember(row)
            if files := self._due_files(row, stem, stamp):
                due[number] = files
        return due

    def jobs(self, pages: pa.Table, due: Mapping[int, DueFiles]) -> tuple[Iterator[PagesJob], int]:
        """Return the jobs that write what `choose` found due, and how many there are.

        Where images are written, a job has one page, so that a bad scan costs no other page.
        """
        # No format needs the segmentation, which would only make the jobs larger.
        column = pages.schema.get_field_index("segmentation")
        pages = pages.set_column(column, "segmentation", pa.nulls(len(pages)))
        rows = [*due]
        size = 1 if self._needs_every_image else PAGES_A_JOB
        batches = [rows[start : start + size] for start in range(0, len(rows), size)]
        jobs = (self._job(pages.take(batch), [due[row] for row in batch]) for batch in batches)
        return jobs, len(batches)

    def may_add_file(self, output: Output[Any], page_ids: Iterable[str]) -> bool:
        """Say whether this run may make a file for these pages where OUT has none yet."""
        only = self._only_pages
        return output.is_asked and (only is None or any(page_id in only for page_id in page_ids))

    def files_by_page(self) -> dict[str, PageFiles]:
        """Return by page id where each page's files lie, with the images that OUT has by now."""
        return {
            page.page_id: PageFiles(stem, self._current_image(stem))
            for stem, page in self._pages_by_stem.items()
        }

    def scans_of(self, page_ids: Collection[str]) -> frozenset[str]:
        pages = self._pages_by_stem.values()
        return frozenset(page.scan for page in pages if page.page_id in page_ids)

    def state_of(self, entry: Entry) -> State:
        """Return whether a page's file still shows the page that has its name: see `State`."""
        prefix = self.prefixes[entry.document]
        number, _, suffix = entry.path.removeprefix(prefix).partition(".")
        page = self._pages_by_stem.get(prefix + number)
        if page is None:
            return "left over"
        if [*entry.scans] != [page.scan]:
            # After a rescan, the earlier scan's text is better than none.
            was_rescanned = page.page_id in entry.pages
            return "left over" if was_rescanned else "displaced"
        is_for_text = suffix == "txt" or (self._target.only_read and suffix not in IMAGE_SUFFIXES)
        # A file without a stamp is an earlier release's, and may be the only copy of its text.
        if page.is_text_withdrawn and is_for_text and entry.stamp:
            return "displaced"
        return "current"

    def _remember(self, row: Row) -> tuple[str, str]:
        """Record and count a page. Return the stem of its files' paths, and its stamp."""
        document = row["document"]
        shares_number = row["page"] in self._shared_numbers[document]
        stem = stem_of(
            self.prefixes[document], row["page"], row["page_id"], shares_number=shares_number
        )
        stamp = digest([self._options_digest, repr([*row.values()])])
        text_status = row["text_status"]
        is_withdrawn = text_status == "unreadable" or (
            row["corrected"] and text_status == "left out"
        )
        self._pages_by_stem[stem] = _SeenPage(row["page_id"], row["scan"], is_withdrawn)
        self.stamps[document].append(stamp)
        if row["status"] == "failed":
            self.pages_failed[document] += 1
        elif text_status != "read":
            self.pages_without_text[document] += 1
        return stem, stamp

    def _due_files(self, row: Row, stem: str, stamp: str) -> DueFiles | None:
        """Return the files of a page that are missing or out of date, or None if none is.

        Somebody else's file under one of its names is noted as left alone.
        """
        inventory = self._inventory
        image = self._current_image(stem)
        lacks_image = not image and (self._needs_every_image or self._was_image_deleted(stem))
        suffixes = []
        for output in self._outputs:
            path = f"{stem}.{output.name}"
            earlier = inventory.ours.get(path)
            if earlier:
                is_due = earlier.stamp != stamp or (lacks_image and self._uses_image(output))
            else:
                # This includes a file that the ledger does not know. If the worker finds it to be
                # just what it would write, the file becomes ours, and otherwise it is left alone.
                is_due = path not in inventory.edited and self.may_add_file(
                    output, [row["page_id"]]
                )
            if is_due and self._can_have_file(row, output):
                suffixes.append(output.name)
            elif path in inventory.present and not earlier:
                inventory.left_alone[row["document"]].add(path)
        return DueFiles(stem, suffixes, stamp, image) if suffixes else None

    def _current_image(self, stem: str) -> str | None:
        """Return the path of our image of a page's present scan, if OUT has one."""
        scan = self._pages_by_stem[stem].scan
        for suffix in IMAGE_SUFFIXES:
            entry = self._inventory.ours.get(f"{stem}.{suffix}")
            if entry and [*entry.scans] == [scan]:
                return entry.path
        return None

    def _was_image_deleted(self, stem: str) -> bool:
        return any(f"{stem}.{suffix}" in self._inventory.deleted for suffix in IMAGE_SUFFIXES)

    def _uses_image(self, output: Output[PageFormat]) -> bool:
        return bool(output.writer.media_type) or self._target.needs_web_image(output.writer)

    def _can_have_file(self, row: Row, output: Output[PageFormat]) -> bool:
        """Say whether the page was analysed, and has text if this kind of file needs that."""
        needs_text = output.writer.needs_text or self._target.only_read
        return bool(row["status"] == "ok" and (row["text_status"] == "read" or not needs_text))

    def _job(self, pages: pa.Table, due: list[DueFiles]) -> PagesJob:
        """Return the job for some pages, with the entries of the files that it may replace."""
        suffixes = [*(output.name for output in self._outputs), *IMAGE_SUFFIXES]
        paths = (f"{files.stem}.{suffix}" for files in due for suffix in suffixes)
        ours = self._inventory.ours
        return PagesJob(
            pages, due, replaceable={path: ours[path] for path in paths if path in ours}
        )
