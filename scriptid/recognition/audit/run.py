"""`scriptid audit`: lists the pages whose existing text is not in the scripts of their image."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, NamedTuple

import pyarrow as pa

from scriptid.archive import Archive, PageRef
from scriptid.errors import ScriptidError
from scriptid.exports.pages import (
    Patterns,
    documents_by_shard,
    each_page,
    load_labels,
    without_content,
)
from scriptid.exports.run import record_if_writable
from scriptid.exports.target import Target
from scriptid.index.manifest import open_index
from scriptid.index.text.comparison import can_be_checked, disagree, scripts_of_text
from scriptid.jobs import Failure, JobSummary, Run, map_shards, open_run
from scriptid.recognition.audit.options import AuditOptions
from scriptid.recognition.audit.sources import TextFinder
from scriptid.records import Share
from scriptid.storage.store import open_store

_SHARES = pa.list_(pa.struct([("script", pa.string()), ("share", pa.float64())]))
ROWS = pa.schema(
    [
        ("document", pa.string()),
        ("page", pa.int32()),
        ("image_scripts", _SHARES),
        ("text_scripts", _SHARES),
        ("text_source", pa.string()),
        ("source", pa.string()),
        ("page_id", pa.string()),
    ]
)


@dataclass(kw_only=True)
class AuditCounts(JobSummary):
    """`pages_failed` are those whose text could not be read."""

    pages_listed: int = 0
    pages_compared: int = 0
    pages_without_text: int = 0
    pages_without_script: int = 0  # blank, failed in the index, or in an unknown script

    def __str__(self) -> str:
        return (
            f"{self.pages_listed:,} of {self.pages_compared:,} pages disagree with their text. "
            f"Not compared: {self.pages_without_text:,} with no text, "
            f"{self.pages_without_script:,} with no known script, {self.pages_failed:,} failed."
        )


@dataclass(kw_only=True)
class AuditReport(AuditCounts):
    rows: pa.Table = field(default_factory=ROWS.empty_table)  # the pages that disagree


@dataclass(frozen=True)
class AuditShard:
    index: str
    archive: Archive
    number: int
    documents: Mapping[str, int]  # with their pages in this shard

    @property
    def name(self) -> str:
        return f"{self.number:05}"

    @property
    def pages(self) -> int:
        return sum(self.documents.values())


class _PageToCompare(NamedTuple):
    page_id: str | None
    ref: PageRef
    scripts: tuple[Share, ...]


def run_audit(options: AuditOptions) -> AuditReport:
    with open_run("audit", options) as run:
        shards = plan_audit(run, options)
        results = map_shards(run, audit_shard, shards, stage="Auditing")
        return finish(run, results)


def plan_audit(run: Run, options: AuditOptions) -> list[AuditShard]:
    shards = _shards(str(options.index), options.document, options.rate)
    record_if_writable(run, open_store(options.index))
    return shards


def pages_in_wrong_script(run: Run, target: Target) -> frozenset[str]:
    """Audit as a step of another job, and return the ids of the pages that are listed."""
    shards = _shards(target.index, target.patterns, target.archive.rate)
    results = map_shards(run, audit_shard, shards, stage="Auditing")
    return frozenset(name for result in results for name in result.rows["page_id"].to_pylist())


def _shards(index: str, patterns: Patterns, rate: float) -> list[AuditShard]:
    store, manifest = open_index(index)
    if manifest.archive is None:
        raise ScriptidError(f"The index at {store.url} has no pages yet. Run `scriptid index`.")
    archive = Archive.at(manifest.archive, rate=rate)
    found = documents_by_shard(store, patterns)
    return [AuditShard(store.url, archive, number, own) for number, own in found.items()]


def audit_shard(run: Run, shard: AuditShard) -> AuditReport:
    """Have workers compare a shard's pages with their text, and return those that disagree."""
    loaded = load_labels(open_store(shard.index), shard.number, shard.documents)
    pages = [
        _PageToCompare(found.page.page_id, found.ref, found.page.scripts)
        for found in each_page(without_content(loaded))
        if can_be_checked(found.page.scripts)
    ]
    report = AuditReport(pages_without_script=len(loaded) - len(pages))
    run.report(report.pages_without_script)
    tables = [report.rows]
    for done in run.map(partial(compare_pages, run.name), shard.archive, pages, pack=_pack):
        if done.items:
            without_text, rows = done.results
            report.pages_without_text += without_text
            report.pages_compared += len(done.items) - without_text
            tables.append(rows)
        failures = [
            Failure(p.ref.source, p.ref.page, failure.cause) for p, failure in done.failures
        ]
        report.pages_failed += len(failures)
        run.report(len(done.items) + len(failures), failures)
    report.rows = pa.concat_tables(tables)
    return report


def finish(run: Run, results: Sequence[AuditReport]) -> AuditReport:
    rows = pa.concat_tables([ROWS.empty_table(), *(result.rows for result in results)])
    counts = AuditCounts(
        pages_listed=len(rows),
        pages_compared=sum(result.pages_compared for result in results),
        pages_without_text=sum(result.pages_without_text for result in results),
        pages_without_script=sum(result.pages_without_script for result in results),
        pages_failed=sum(result.pages_failed for result in results),
    )
    rows = rows.sort_by([("document", "ascending"), ("page", "ascending")])
    return AuditReport(**vars(run.conclude(counts)), rows=rows)


def compare_pages(
    run: str, archive: Archive, pages: Sequence[_PageToCompare]
) -> Generator[dict[str, Any] | None, None, None]:
    """On a worker: yield each page's row. It is empty if the page agrees, and None without text."""
    for page_id, ref, image in pages:
        if (found := _finder(archive, run).find(ref)) is None:
            yield None
        elif disagree(image, text := scripts_of_text(found.text)):
            yield {
                "document": ref.document,
                "page": ref.page,
                "image_scripts": _rounded(image),
                "text_scripts": _rounded(text),
                "text_source": found.source,
                "source": ref.source,
                "page_id": page_id,
            }
        else:
            yield {}


@lru_cache(1)
def _finder(archive: Archive, run: str) -> TextFinder:
    """`run` only keys the cache, so that a worker does not keep one run's listings for the next."""
    return TextFinder(archive)


def _pack(rows: list[dict[str, Any] | None]) -> tuple[int, pa.Table]:
    """Return how many of a batch's pages have no text, and the rows of those that disagree."""
    return rows.count(None), pa.Table.from_pylist([row for row in rows if row], ROWS)


def _rounded(shares: Sequence[Share]) -> list[tuple[str, float]]:
    return [(part.script, share) for part in shares if (share := round(part.share, 2))]
