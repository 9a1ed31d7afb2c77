"""What the benchmarks share: archives of repeated scans, and commands measured from outside."""

import argparse
import json
import resource
import time
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

from tests.runs import ROOT, Command

MB = 1e6
IMAGE_SUFFIXES = {".jpg", ".png", ".tif", ".jp2", ".webp"}
BOOK_PAGES = 500


@dataclass(frozen=True)
class IndexRun:
    """A finished run of `scriptid index`."""

    summary: dict[str, Any]  # what --json printed
    cpu_seconds: float  # of all its processes, start-up included

    @property
    def seconds(self) -> float:
        """Time on the clock from the first step to the last, which leaves out start-up."""
        return sum(self.summary["seconds"].values())

    @property
    def pages_a_second(self) -> float:
        return self.summary["pages_processed"] / self.seconds


def measure_index(archive: object, index: object, *options: object, workers: int) -> IndexRun:
    """Run `scriptid index` without Prefect, on a local cluster of so many workers."""
    cpu_before = children_cpu()
    _, printed = clocked(
        "index", archive, index, "--json", "--no-prefect", "--workers", workers, *options
    )
    return IndexRun(json.loads(printed), children_cpu() - cpu_before)


def clocked(*arguments: object) -> tuple[float, str]:
    """Run a scriptid command. Return its seconds on the clock, with start-up, and its output."""
    started = time.perf_counter()
    with Command(*arguments) as command:
        if command.wait(seconds=None):
            raise SystemExit(command.err)
        return time.perf_counter() - started, command.out


def children_cpu() -> float:
    """Return the CPU seconds of all the processes that this one has started and waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * 1024 / MB  # Linux counts in kibibytes


def print_row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def parser_with_pages(description: str | None, default_pages: int) -> argparse.ArgumentParser:
    """Return a parser with the options that say which real scans to use, and how many."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scans", type=Path, default=ROOT / "samples/archive", help="real pages")
    parser.add_argument("--pages", type=int, default=default_pages, help="how many, with repeats")
    return parser


def images_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in IMAGE_SUFFIXES)


def repeat_pages(scans: Path, count: int, folder: Path) -> Path:
    """Make `folder/archive` from copies of the scans, and return it.

    Each copy ends in its own number, so that it has its own digest. Decoders ignore those bytes.
    """
    archive = folder / "archive"
    for number, image in zip(range(count), cycle(images_in(scans))):
        book = archive / f"book-{number // BOOK_PAGES}"
        book.mkdir(parents=True, exist_ok=True)
        (book / f"{number}{image.suffix}").write_bytes(image.read_bytes() + b"%08d" % number)
    return archive
