"""Keeping OUT up to date: python -m benchmarks.text {idle,alto,histories} FOLDER

`idle` times an `ocr` that has nothing to do. Its index and its OUT, with two files a page, are laid
out directly, since reading and writing a million pages would take a day.

`alto` indexes and reads some real pages, repeats them, and times their export.

`histories` plays many random histories of text, as the tests play a few.

FOLDER keeps what is made, and the same command measures it again.
"""

import argparse
import json
import os
import shutil
import time
import traceback
import uuid
from pathlib import Path

import scriptid
from benchmarks.measuring import children_cpu, clocked, images_in
from scriptid.exports.folder.ledger import Entry, Ledger
from scriptid.exports.listing import Lister
from scriptid.exports.notes import DocumentTotals, Note
from scriptid.exports.pages import each_page, load_pages
from scriptid.index import transcripts
from scriptid.index.shards import SHARD_PAGES
from scriptid.index.text.rows import to_rows
from scriptid.jobs import open_run
from scriptid.recognition.counts import Counts
from scriptid.recognition.options import OcrOptions
from scriptid.recognition.run import plan_ocr
from scriptid.storage.store import open_store
from scriptid.transcripts import Transcript
from tests.index.built import body, build, scan
from tests.runs import ROOT
from tests.standin import install
from tests.text_histories import play

BOOK_PAGES = 250
BOOKS = SHARD_PAGES // BOOK_PAGES  # of a shard


def lay_out(index: Path, out: Path, pages: int) -> None:
    for shard in range(pages // SHARD_PAGES):
        books = {
            f"{shard}/{number}": [scan(body("Latn", 1)) for _ in range(BOOK_PAGES)]
            for number in range(BOOKS)
        }
        build(index, books, shard)
        names = (page["content"] for book in books.values() for page in book)
        texts = ((name, Transcript(name, (), labels=name)) for name in names)
        transcripts.commit(open_store(index), shard, to_rows(texts))
    options = OcrOptions(index, out)
    with open_run("ocr", options) as run:
        parts = plan_ocr(run, options).export.parts
    for part in parts:
        entries, notes = [], {}
        for document in part.documents:
            (folder := out / document.name).mkdir(parents=True)
            for page in range(1, BOOK_PAGES + 1):
                for suffix in ("txt", "hocr"):
                    os.close(os.open(f"{folder}/{page:04}.{suffix}", os.O_CREAT))
            [versions] = Lister(part.target).versions([document.name]).values()
            for path, version in versions.items():
                name = uuid.uuid4().hex
                entries.append(Entry(path, document.name, [name], [name], name, name * 2, version))
            counts = vars(Counts(with_text=BOOK_PAGES))
            report = DocumentTotals(reading=counts | {"document": document.name})
            notes[document.name] = Note.of(part.target, document, versions, report)
        ledger = Ledger(part.target.folder)
        ledger.add(part.number, entries)
        ledger.store_notes(part.number, notes, without=())


def idle(folder: Path, pages: int) -> None:
    index, out = folder / "index", folder / "out"
    if not index.exists():
        lay_out(index, out, pages)
    for flag in ("--no-prefect", "--prefect"):
        before = children_cpu()
        seconds, printed = clocked("ocr", index, out, "--json", flag)
        summary = json.loads(printed)
        print(
            f"{flag}: {summary['pages_unchanged']:,} pages unchanged and {summary['pages_read']} "
            f"read in {seconds:.1f} s, with {children_cpu() - before:.1f} s of CPU"
        )


def repeat_read_pages(scans: Path, folder: Path, pages: int) -> None:
    """Add books to an index of real pages, in which those pages come again with their text."""
    (archive := folder / "archive").mkdir(parents=True)
    for number, image in enumerate(images_in(scans)):
        shutil.copy(image, archive / f"{number}{image.suffix}")
    scriptid.index_archive(archive, folder / "index", prefect=False)
    scriptid.ocr(folder / "index", folder / "text", prefect=False)
    store = open_store(folder / "index")
    loaded = load_pages(store, 0)
    kept = ["source", "size", "version", "frame", "route", "width", "height", "rotation", "regions"]
    rows = loaded.select([*kept, "status", "script", "scripts", "confidence", "model"]).to_pylist()
    texts = [found.transcript for found in each_page(loaded)]
    for shard in range(1, 1 + pages // SHARD_PAGES):
        copies = [rows[n % len(rows)] | {"content": uuid.uuid4().hex} for n in range(SHARD_PAGES)]
        books = {f"copies/{shard}/{n}": copies[n * BOOK_PAGES :][:BOOK_PAGES] for n in range(BOOKS)}
        build(store.url, books, shard)
        one_each = to_rows(("", text) for text in texts)
        repeated = one_each.take([n % len(rows) for n in range(SHARD_PAGES)])
        names = [[copy["content"] for copy in copies]]
        transcripts.commit(store, shard, repeated.set_column(0, repeated.field(0), names))


def alto(scans: Path, folder: Path, pages: int) -> None:
    index = folder / "index"
    if not index.exists():
        repeat_read_pages(scans, folder, pages)
    statement = "SELECT count(*), sum(len(words)), count(DISTINCT page_id) FROM text"
    with scriptid.stream_sql(index, statement) as batches:
        lines, words, count = (column[0].as_py() for column in batches.read_all().columns)
    print(f"A page has {lines / count:.0f} lines and {words / count:.0f} words")
    costs = []
    for pattern in ("copies/1/0", "copies"):
        shutil.rmtree(folder / "alto", ignore_errors=True)
        before = children_cpu()
        options = "--format=alto", "--no-prefect", "--json", "--document", pattern
        seconds, printed = clocked("export", index, folder / "alto", *options)
        costs.append((json.loads(printed)["files"], children_cpu() - before))
        print(f"{costs[-1][0]:,} files in {seconds:.1f} s, with {costs[-1][1]:.1f} s of CPU")
    (few, start), (many, whole) = costs
    print(f"Each further page: {1000 * (whole - start) / (many - few):.2f} ms of CPU")


def histories(folder: Path, seeds: range, rounds: int, endings: int) -> None:
    """FOLDER keeps those that went wrong."""
    install()
    wrong = []
    for seed in seeds:
        shutil.rmtree(own := folder / str(seed), ignore_errors=True)
        own.mkdir(parents=True)
        try:
            play(own, seed, rounds, endings)
        except Exception:
            wrong.append(seed)
            print(f"Seed {seed}: {traceback.format_exc()}", flush=True)
        else:
            shutil.rmtree(own)
            print(f"Seed {seed}: right", flush=True)
    print(
        f"{len(seeds) * endings:,} histories in {time.process_time():.0f} s of CPU; wrong: {wrong}"
    )
    raise SystemExit(bool(wrong))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["idle", "alto", "histories"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, help="a million, or 10,000 for alto")
    parser.add_argument("--scans", type=Path, default=ROOT / "samples/archive", help="for alto")
    parser.add_argument("--histories", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the first history's seed")
    parser.add_argument("--rounds", type=int, default=3, help="of events, in each history")
    parser.add_argument("--endings", type=int, default=10, help="that share their earlier rounds")
    options = parser.parse_args()
    if options.measure == "histories":
        seeds = range(options.first, options.first + options.histories // options.endings)
        histories(options.folder, seeds, options.rounds, options.endings)
    elif options.measure == "idle":
        idle(options.folder, options.pages or 1_000_000)
    else:
        alto(options.scans, options.folder, options.pages or 10_000)


if __name__ == "__main__":
    main()
