"""Reruns after `benchmarks.scale`: python -m benchmarks.scale_reruns FOLDER/zips-5000000"""

import argparse
import json
import time
from pathlib import Path

from benchmarks.measuring import MB, measure
from benchmarks.scale import write_book
from scriptid.archive import Archive, discover
from tests.runs import Command
from tests.standin import install

MOST_SECONDS = 4.0
MOST_REWRITTEN = 0.01


def files_of(index: Path) -> dict[Path, tuple[int, int]]:
    stats = {file: file.stat() for file in index.rglob("*") if file.is_file()}
    return {file: (status.st_size, status.st_mtime_ns) for file, status in stats.items()}


def clocked(*arguments: object) -> tuple[float, str]:
    started = time.perf_counter()
    with Command(*arguments) as command:
        if command.wait():
            raise SystemExit(command.err)
        return time.perf_counter() - started, command.out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    install()
    archive, index = folder / "archive", folder / "index"
    command = "index", archive, index, "--no-prefect", "--json"

    started = time.perf_counter()
    books = sum(1 for _ in discover(Archive.at(archive)))
    listing = time.perf_counter() - started
    # After `scale --direct` this opens every document, as an index's first rerun does.
    first = measure(archive, index, workers=2)
    print(
        f"first rerun: {first.seconds:.1f} s, and {first.driver_memory / MB:.0f} MB in the driver"
    )
    seconds, printed = clocked(*command)
    summary = json.loads(printed)
    print(f"listing {books:,} documents: {listing:.2f} s")
    print(
        f"{summary['pages_unchanged']:,} unchanged, {summary['pages_processed']} analysed:", end=" "
    )
    print(f"{seconds:.1f} s (target: under {MOST_SECONDS:.0f})")

    before = files_of(index)
    for number in (books, books + 1):
        write_book(archive / f"{number:07}.zip", "Latn")
    adding, printed = clocked(*command)
    written = sum(now[0] for file, now in files_of(index).items() if now != before.get(file))
    share = written / sum(size for size, _ in before.values())
    print(f"adding {json.loads(printed)['pages_processed']:,} pages: {adding:.1f} s,", end=" ")
    print(f"and {share:.2%} of the index's bytes written (target: under {MOST_REWRITTEN:.0%})")
    raise SystemExit(
        seconds >= MOST_SECONDS or first.driver_memory >= 1000 * MB or share >= MOST_REWRITTEN
    )


if __name__ == "__main__":
    main()
