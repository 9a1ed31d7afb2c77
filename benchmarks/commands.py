"""Every command's time and memory, at one size and at ten times that: python -m benchmarks.commands

Seconds are on the clock, with start-up. Memory is the peak of the command's largest process.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import scriptid
from benchmarks.measuring import MB, images_in, parser_with_pages, print_row, repeat_pages

GROWTH = 10  # the larger size over the smaller
Job = tuple[str, list[object]]  # a row's name, and the command's arguments

# A process inherits its parent's peak memory, so each command is started from this small one.
LAUNCHER = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def cost(arguments: list[object]) -> tuple[float, float]:
    """Run a command, and return its seconds on the clock and its peak megabytes."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "scriptid", *arguments]
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, kibibytes = map(float, done.stdout.split())
    return seconds, kibibytes * 1024 / MB


def write_unusual_inputs(scans: Path, count: int, folder: Path) -> None:
    """Write a PDF, tiny files, and a newspaper with a column for each 200 pages."""
    pages = [Image.open(scan).convert("L").resize((1200, 1700)) for scan in images_in(scans)[:20]]
    first, *rest = (pages[number % len(pages)] for number in range(count))
    first.save(folder / "book.pdf", save_all=True, append_images=rest, resolution=200)
    (folder / "tiny").mkdir()
    for number in range(5 * count):
        top = 200 + number % 1200
        pages[number % len(pages)].crop((300, top, 700, top + 80)).save(
            folder / f"tiny/{number}.png"
        )
    columns = [np.tile(pages[0], (2, 1))] * max(count // 200, 1)
    Image.fromarray(np.hstack(columns)).save(folder / "newspaper.jpg")


def jobs(scans: Path, count: int, folder: Path) -> Iterator[Job]:
    """Yield the commands in order. Each must be run before the next is asked for."""
    archive = repeat_pages(scans, count, folder)
    index = folder / "index"
    model = folder / "model"
    write_unusual_inputs(scans, count, folder)
    few = sorted(archive.glob("*/*"))[: count // 5]
    quick = "--no-prefect"
    yield "`--help`", ["--help"]
    yield "`identify`, one page", ["identify", few[0]]
    yield "`identify`, a newspaper", ["identify", folder / "newspaper.jpg"]
    yield "`identify`, a PDF", ["identify", folder / "book.pdf"]
    yield "`identify`, a fifth of the pages", ["identify", *few]
    yield "`identify --words`, the same", ["identify", "--words", *few]
    yield "`identify --draw`, the same", ["identify", "--draw", folder / "pictures", *few]
    yield "`index`", ["index", archive, index]
    yield "`index`, nothing new", ["index", archive, index, quick]
    yield "`index`, a PDF", ["index", folder / "book.pdf", folder / "pdf-index", quick]
    yield "`index`, five times as many tiny files", ["index", folder / "tiny", folder / "t", quick]
    yield "`query`, all lines as CSV", ["query", index, "--level", "line", "--format", "csv"]
    yield "`stats`", ["stats", index]
    yield "`verify`", ["verify", index]
    yield "`route`", ["route", index, folder / "routes"]
    for kind in ("page", "alto", "hocr"):
        yield f"`export --format {kind}`", ["export", index, folder / kind, "--format", kind, quick]
    yield (
        "`export --images`",
        ["export", index, folder / "w", "--format", "page", "--images", quick],
    )
    yield "`report`", ["report", index, folder / "report.html"]
    yield "`audit`", ["audit", index, quick]
    yield "`correct`, a whole book", ["correct", index, "book-0", "all", "--rotation", 0]
    rows = scriptid.query(index, min_confidence=0.9).slice(0, count // 10).to_pylist()
    labels = folder / "labels.csv"
    labels.write_text(
        "file,script\n" + "".join(f"archive/{row['source']},{row['script']}\n" for row in rows)
    )
    yield "`train`, a tenth of the pages", ["train", labels, model]
    yield "`train --method gabor`, the same", ["train", labels, folder / "g", "--method", "gabor"]
    yield "`evaluate`, the same", ["evaluate", labels]
    yield "`index --model`, a taught one", ["index", archive, index, quick, "--model", model]
    yield "`diff`", ["diff", index, "default", model]


def main() -> None:
    options = parser_with_pages(__doc__, 200).parse_args()
    table = {}
    for count in (options.pages, GROWTH * options.pages):
        with TemporaryDirectory() as scratch:
            for name, arguments in jobs(options.scans, count, Path(scratch)):
                table.setdefault(name, []).append(cost(arguments))
                print(count, name, *table[name][-1], file=sys.stderr)
    for name, costs in table.items():
        print_row(name, *(f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in costs))


if __name__ == "__main__":
    main()
