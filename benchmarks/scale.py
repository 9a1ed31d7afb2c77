"""Writes an index of millions of pages for other benchmarks: python -m benchmarks.scale FOLDER

The archive is ZIPs of tiny PNGs, and the tests' stand-in model gives each page 30 regions. Only one
page of each ZIP is analysed, and its result is copied to the others. They go into `FOLDER/archive`
and `FOLDER/index`.
"""

import argparse
import os
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.measuring import BOOK_PAGES
from scriptid.archive import Document, discover
from scriptid.index import shards
from scriptid.index.lease import Lease
from scriptid.index.manifest import create
from scriptid.index.schema import PLACES, PRESENT, RESULTS, from_parquet, with_column
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planning.expansion import SCHEMAS, Chunk, expand_documents
from scriptid.pipeline.stages.analysis import AnalysisSpec, analyse_pages, result_table
from scriptid.scripts import SCRIPTS
from tests.standin import install, page

RARE = "Olck"  # the script that queries look for
RARE_EVERY = 1_000  # books
COMMON = [script for script in SCRIPTS if script != RARE]
SHARD_BOOKS = shards.SHARD_PAGES // BOOK_PAGES
LISTING_TIMEOUT = 60  # seconds for one book


def write_book(file: Path, script: str) -> None:
    with zipfile.ZipFile(file, "w") as container:
        for leaf in range(BOOK_PAGES):
            container.writestr(f"{leaf:04}.png", page(script, "full"))


def make_archive(folder: Path, pages: int) -> Path:
    """Make `folder/archive` of hard links to one ZIP for each script, and return it."""
    archive = folder / "archive"
    originals = folder / "originals"
    archive.mkdir(parents=True)
    originals.mkdir()
    for number in range(pages // BOOK_PAGES):
        script = COMMON[number % len(COMMON)] if number % RARE_EVERY else RARE
        original = originals / f"{script}.zip"
        if not original.exists():
            write_book(original, script)
        os.link(original, archive / f"{number:07}.zip")
    return archive


def shard_tables(
    context: RunContext, spec: AnalysisSpec, books: list[Document]
) -> tuple[pa.Table, pa.Table]:
    """Return the places and results of some books, giving each page its book's first result."""
    chunk = Chunk.of([*expand_documents(LISTING_TIMEOUT, context.archive, books)])
    listing = from_parquet(chunk.files["pages"], SCHEMAS["pages"])
    first_pages = listing.filter(pc.field("page") == 1)
    tasks = [row | {"is_confirmed": False} for row in first_pages.to_pylist()]
    results = result_table([*analyse_pages(spec, context.archive, tasks)])
    results = results.take(pc.index_in(listing["listed_path"], first_pages["listed_path"]))
    results = with_column(results, "scan", listing["page_id"])  # unique, as real digests would be

    places = from_parquet(chunk.files["pages"], PLACES)
    places = with_column(places, "presence", pa.repeat(PRESENT, len(places)))
    for name in ("scan", "analysis_key"):
        places = with_column(places, name, results[name])
    return places, results.select(RESULTS.names)


def write_index(archive: Path, index: Path) -> None:
    """Write the index that a run over the archive would, in a small part of the time."""
    context = RunContext.prepare(IndexOptions(str(archive), str(index)))
    create(context.store)
    context.remember()
    books = [found for found in discover(context.archive) if isinstance(found, Document)]
    spec = AnalysisSpec.of(context, "benchmark")
    with Lease(context.store, spec.run) as lease:
        for shard, start in enumerate(range(0, len(books), SHARD_BOOKS)):
            places, results = shard_tables(context, spec, books[start : start + SHARD_BOOKS])
            fill = partial(replace, places=places, results=results)
            shards.commit(context.store, lease.run, shard, fill)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--pages", type=int, default=5_000_000)
    options = parser.parse_args()
    install()
    index = options.folder / "index"
    write_index(make_archive(options.folder, options.pages), index)
    print(f"{options.pages:,} pages are in {index}")


if __name__ == "__main__":
    main()
