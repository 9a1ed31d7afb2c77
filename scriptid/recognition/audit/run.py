"""`scriptid audit`: lists the pages whose existing text is not in the scripts of their image."""

import uuid
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, NamedTuple

import pyarrow as pa

from scriptid.archive import Archive, PageRef
from scriptid.errors import ScriptidError
from scriptid.execution import Executor, ItemFailure, Pool, open_pool
from scriptid.execution.progress import Progress, on_console
from scriptid.exports.pages import Patterns, indexed_pages
from scriptid.index.manifest import Manifest, open_index
from scriptid.recognition.audit.comparison import can_be_checked, disagree, scripts_of_text
from scriptid.recognition.audit.sources import TextFinder
from scriptid.records import Share
from scriptid.storage.store import Location, Store
from scriptid.storage.web import RATE

_SHARES = pa.list_(pa.struct([("script", pa.string()), ("share", pa.float64())]))
ROWS = pa.schema(
    [
        *(("document", pa.string()), ("page", pa.int32())),
        *(("image_scripts", _SHARES), ("text_scripts", _SHARES), ("text_source", pa.string())),
        *(("source", pa.string()), ("page_id", pa.string())),
    ]
)
FAILURES_SHOWN = 10


@dataclass
class AuditReport:
    rows: pa.Table = field(default_factory=ROWS.empty_table)  # the pages that disagree
    pages_compared: int = 0
    pages_without_text: int = 0
    pages_without_script: int = 0  # blank, failed in the index, or in an unknown script
    pages_failed: int = 0  # their text could not be read
    first_failures: list[str] = field(default_factory=list)


class _Page(NamedTuple):
    page_id: str | None
    ref: PageRef
    scripts: tuple[Share, ...]


def audit(
    index: Location,
    *,
    document: Patterns = None,
    workers: int | None = None,
    scheduler: str | None = None,
    rate: float = RATE,
    progress: bool = False,
) -> AuditReport:
    """Compare each page's existing text with the scripts that the index found in its image."""
    store, manifest = open_index(index)
    with on_console(progress) as listener, open_pool(workers, scheduler) as pool:
        return audit_on(pool, store, manifest, document, rate, Progress(listener))


def audit_on(
    pool: Pool,
    store: Store,
    manifest: Manifest,
    document: Patterns,
    rate: float,
    progress: Progress,
) -> AuditReport:
    if manifest.archive is None:
        raise ScriptidError(f"The index at {store.url} has no pages yet. Run `scriptid index`.")
    archive, report, tables = Archive.at(manifest.archive, rate=rate), AuditReport(), []

    def pages() -> Iterator[_Page]:
        for found in indexed_pages(store, document):
            if can_be_checked(found.page.scripts):
                yield _Page(found.page.page_id, found.ref, found.page.scripts)
            else:
                report.pages_without_script += 1

    def on_result(pages: Sequence[_Page], packed: tuple[int, pa.Table]) -> None:
        without_text, rows = packed
        report.pages_without_text += without_text
        report.pages_compared += len(pages) - without_text
        tables.append(rows)
        progress.advance(len(pages))

    def on_failure(page: _Page, failure: ItemFailure) -> None:
        report.pages_failed += 1
        if report.pages_failed <= FAILURES_SHOWN:
            report.first_failures.append(
                f"{page.ref.source}, page {page.ref.page}: {failure.cause}"
            )
        progress.advance(1, 1)

    progress.start("Auditing")
    work = partial(compare_pages, uuid.uuid4().hex)
    Executor(pool, archive, pages(), work, on_result, on_failure, pack=_pack).run()
    rows = pa.concat_tables([report.rows, *tables])
    report.rows = rows.sort_by([("document", "ascending"), ("page", "ascending")])
    return report


def compare_pages(
    run: str, archive: Archive, pages: Sequence[_Page]
) -> Generator[dict[str, Any] | None, None, None]:
    """Yield each page's row, which is empty if it agrees, or None if it has no text."""
    for page_id, ref, image in pages:
        if (found := _finder(archive, run).find(ref)) is None:
            yield None
        elif disagree(image, text := scripts_of_text(found.text)):
            place = {"document": ref.document, "page": ref.page, "source": ref.source}
            scripts = {"image_scripts": _rounded(image), "text_scripts": _rounded(text)}
            yield place | scripts | {"text_source": found.source, "page_id": page_id}
        else:
            yield {}


@lru_cache(1)
def _finder(archive: Archive, run: str) -> TextFinder:
    """A worker outlives a run, and must not keep that run's listings for the next."""
    return TextFinder(archive)


def _pack(rows: list[dict[str, Any] | None]) -> tuple[int, pa.Table]:
    return rows.count(None), pa.Table.from_pylist([row for row in rows if row], ROWS)


def _rounded(shares: Sequence[Share]) -> list[tuple[str, float]]:
    return [(part.script, share) for part in shares if (share := round(part.share, 2))]
