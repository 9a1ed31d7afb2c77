"""The pipeline's own cost at millions of pages: python -m benchmarks.scale FOLDER

Discovery, sharding, commits and queries are real. Pages are tiny PNGs of which only the header is
read, and the tests' stand-in gives each 30 regions, so no decoding or vision is measured. FOLDER
keeps the archives and indexes, and the same command resumes.
"""

import argparse
import os
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.measuring import MB, measure
from scriptid.archive import Document, discover
from scriptid.index import shards
from scriptid.index.lease import Lease
from scriptid.index.manifest import create
from scriptid.index.schema import PLACES, PRESENT, RESULTS, from_parquet, with_column
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.stages.analysis import AnalysisSpec, analyse_pages, result_table
from scriptid.pipeline.stages.expansion import SCHEMAS, Chunk, expand_documents
from scriptid.scripts import SCRIPTS
from tests.standin import install, page

BOOK_PAGES = 500
RARE, RARE_EVERY = "Olck", 1_000  # books
COMMON = [script for script in SCRIPTS if script != RARE]
MOST_CPU, MOST_MEMORY = 0.001, 1000 * MB


def write_book(file: Path, script: str) -> None:
    with zipfile.ZipFile(file, "w") as container:
        for leaf in range(BOOK_PAGES):
            container.writestr(f"{leaf:04}.png", page(script, "full"))


def make_archive(folder: Path, pages: int, is_loose: bool) -> Path:
    """Hard-link ZIPs of 500 pages, or single images into one folder."""
    archive, originals = folder / "archive", folder / "originals"
    for place in (archive, originals):
        place.mkdir(parents=True, exist_ok=True)
    for number in range(pages if is_loose else pages // BOOK_PAGES):
        book = number // BOOK_PAGES if is_loose else number
        script = COMMON[book % len(COMMON)] if book % RARE_EVERY else RARE
        original = originals / f"{script}.{'png' if is_loose else 'zip'}"
        if not original.exists() and is_loose:
            original.write_bytes(page(script, "full"))
        elif not original.exists():
            write_book(original, script)
        if not (link := archive / f"{number:07}{original.suffix}").exists():
            os.link(original, link)
    return archive


def write_directly(archive: Path, index: Path) -> None:
    """Write the index that a run over the ZIPs would, analysing one page of each book."""
    context = RunContext.prepare(IndexOptions(str(archive), str(index)))
    create(context.store)
    context.remember()
    books = [found for found in discover(context.archive) if isinstance(found, Document)]
    step = shards.SHARD_PAGES // BOOK_PAGES
    spec = AnalysisSpec.of(context, "benchmark")
    with Lease(context.store, spec.run) as lease:
        for shard, start in enumerate(range(0, len(books), step)):
            chunk = Chunk.of([*expand_documents(60, context.archive, books[start : start + step])])
            listing = from_parquet(chunk.files["pages"], SCHEMAS["pages"])
            firsts = listing.filter(pc.field("page") == 1)
            tasks = [row | {"is_confirmed": False} for row in firsts.to_pylist()]
            results = result_table([*analyse_pages(spec, context.archive, tasks)])
            results = results.take(pc.index_in(listing["listed_path"], firsts["listed_path"]))
            results = with_column(results, "scan", listing["page_id"])  # as varied as digests
            places = from_parquet(chunk.files["pages"], PLACES)
            places = with_column(places, "presence", pa.repeat(PRESENT, len(places)))
            for name in ("scan", "analysis_key"):
                places = with_column(places, name, results[name])
            filled = partial(replace, places=places, results=results.select(RESULTS.names))
            shards.commit(context.store, lease.run, shard, filled)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[500_000, 5_000_000])
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--loose", action="store_true", help="one folder of images, and no ZIPs")
    shape.add_argument("--direct", action="store_true", help="only write the indexes, quickly")
    options = parser.parse_args()
    install()

    costs, is_met = [], True
    for pages in options.pages:
        folder = options.folder / f"{'loose' if options.loose else 'zips'}-{pages}"
        archive, index = make_archive(folder, pages, options.loose), folder / "index"
        print(f"{pages:,} pages, with a stand-in for decoding and vision, in {index}", flush=True)
        if options.direct:
            write_directly(archive, index)
        else:
            run = measure(archive, index, workers=2)
            done = run.summary["pages_processed"]
            print(f"  {done:,} analysed in this run; seconds: {run.summary['seconds']}")
            print(f"  driver: {run.driver_memory / MB:.0f} MB at most")
            is_met &= run.driver_memory < MOST_MEMORY
            if done:
                costs.append(run.cpu_seconds / done)
                print(f"  CPU, the stand-in's included: {costs[-1] * 1000:.3f} ms a page")
    if len(costs) > 1:
        print(f"CPU a page, last size over first: {costs[-1] / costs[0]:.2f}")
    raise SystemExit(not is_met or max(costs, default=0) >= MOST_CPU)


if __name__ == "__main__":
    main()
