"""The pages that a part of the work has in one of the index's shards, and what each one needs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import pyarrow as pa

from scriptid.exports.folder.pending import PendingTranscripts
from scriptid.exports.pages import IndexedPage, each_page, load_pages
from scriptid.exports.plan import ExportPart
from scriptid.index.text.rows import from_rows
from scriptid.recognition.deciding import Decision, decide
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.handwriting import DocumentEvidence
from scriptid.recognition.routes import Route
from scriptid.recognition.settings import Settings


@dataclass(frozen=True)
class OcrShard:
    """The work of one task of the flow: some documents, and how they are to be read."""

    part: ExportPart
    settings: Settings
    lacking: Mapping[Route, str]  # what each route that cannot run needs installed
    only_pages: Collection[str] | None  # the ids of the pages to redo

    @property
    def name(self) -> str:
        return self.part.name

    @property
    def pages(self) -> int:
        return self.part.pages


class ShardPages:
    """The pages are kept as a table, and are known by their row in it."""

    def __init__(self, job: OcrShard, shard: int) -> None:
        target = job.part.target
        self._only = job.only_pages
        self._engines = set(ENGINES)
        self._lacking = set(job.lacking.values())
        self._settings = {each.name: job.settings.of(each.name) for each in job.part.documents}
        texts = PendingTranscripts(target.folder, target.store).with_index(shard)
        self._rows = load_pages(target.store, shard, texts, [*self._settings])
        self._earlier = _not_shown(texts)
        self._evidence = DocumentEvidence(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: int) -> IndexedPage:
        return next(each_page(self._rows.slice(row, 1)))

    def wanted(self) -> Iterator[tuple[int, IndexedPage]]:
        """Yield the pages that the run is of, each with its row."""
        for row, found in enumerate(each_page(self._rows)):
            if self._only is None or found.page.page_id in self._only:
                yield row, found

    def decide(self, found: IndexedPage) -> Decision:
        earlier = from_rows(self._earlier[found.scan]) if found.scan in self._earlier else []
        settings = self._settings[found.page.document]
        handwriting = self._evidence.of(found.page)
        return decide(
            found, earlier, settings, handwriting, engines=self._engines, lacking=self._lacking
        )


def _not_shown(texts: pa.Table) -> dict[str, pa.Table]:
    """Return the further transcripts of each scan that has several.

    A scan's rows lie together, and the one that is shown comes first.
    """
    rows = defaultdict(list)
    for row, scan in enumerate(texts["scan"].to_pylist()):
        rows[scan].append(row)
    return {scan: texts.slice(own[1], len(own) - 1) for scan, own in rows.items() if len(own) > 1}
