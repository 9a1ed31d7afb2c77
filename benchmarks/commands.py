"""Every command's time and memory, at one size and at ten times that: python -m benchmarks.commands

From the shell, seconds are on the clock with start-up, and memory is the peak of the command's
largest process. From Python, they are those of a call in one process that makes all the calls.
"""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import scriptid
from benchmarks.measuring import MB, images_in, parser_with_pages, print_row, repeat_pages

GROWTH = 10  # the larger size over the smaller
COMMAND_NAMES = {"index_archive": "index", "list_models": "models"}

# A process inherits its parent's peak memory, so each command is started from this small one.
LAUNCHER = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Job:
    """A row of the table: a call of a public function, which can also be made as a command."""

    def __init__(self, name: str, function: str, *arguments: object, **options: object) -> None:
        self.name = name
        self.function = function
        self.arguments = arguments
        self.options = options

    def from_python(self) -> str:
        function = getattr(scriptid, self.function)
        started = time.perf_counter()
        result = function(*self.arguments, **self.options)
        if isinstance(result, Iterator):
            list(result)
        return f"{time.perf_counter() - started:.2f} s"

    def from_the_shell(self) -> str:
        command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "scriptid", *self._words()]
        done = subprocess.run([*map(str, command)], capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        seconds, kibibytes = map(float, done.stdout.split())
        return f"{seconds:.1f} s, {kibibytes * 1024 / MB:.0f} MB"

    def _words(self) -> Iterator[object]:
        yield COMMAND_NAMES.get(self.function, self.function)
        for argument in self.arguments:
            yield from argument if isinstance(argument, list) else [argument]
        for name, value in self.options.items():
            if isinstance(value, bool):
                yield f"--{name}" if value else f"--no-{name}"
            else:
                yield f"--{name}={value}"


def write_unusual_inputs(scans: Path, count: int, folder: Path) -> None:
    """Write a PDF, tiny files, and a newspaper with a column for each 100 pages."""
    pages = [Image.open(scan).convert("L").resize((1200, 1700)) for scan in images_in(scans)[:20]]
    first, *rest = (pages[number % len(pages)] for number in range(count // 5))
    first.save(folder / "book.pdf", save_all=True, append_images=rest, resolution=200)
    (folder / "tiny").mkdir()
    for number in range(count):
        top = 200 + number % 1200
        pages[number % len(pages)].crop((300, top, 700, top + 80)).save(
            folder / f"tiny/{number}.png"
        )
    columns = [np.tile(pages[0], (2, 1))] * max(count // 100, 1)
    Image.fromarray(np.hstack(columns)).save(folder / "newspaper.jpg")


def labelling_jobs(archive: Path, count: int, folder: Path) -> Iterator[Job]:
    """Yield the jobs that label pages. They leave the archive's index in `folder/index`."""
    few = sorted(archive.glob("*/*"))[: count // 5]
    index = folder / "index"
    book = folder / "book.pdf"
    yield Job("`identify`, one page", "identify", few[0])
    yield Job("`identify`, a newspaper", "identify", folder / "newspaper.jpg")
    yield Job("`identify`, a PDF of a fifth as many pages", "identify", book)
    yield Job("`identify`, a fifth of the pages", "identify", few)
    yield Job("`identify --words`, the same", "identify", few, words=True)
    yield Job("`identify --draw`, the same", "identify", few, draw=folder / "pictures")
    yield Job("`index`, with Prefect", "index_archive", archive, index)
    yield Job("`index`, nothing new", "index_archive", archive, index, prefect=False)
    yield Job("`index`, that PDF", "index_archive", book, folder / "pdf-index", prefect=False)
    tiny = folder / "tiny", folder / "tiny-index"
    yield Job("`index`, as many tiny files", "index_archive", *tiny, prefect=False)


def query_jobs(index: Path, folder: Path) -> Iterator[Job]:
    catalogue = folder / "catalogue.csv"
    catalogue.write_text("document,language\nbook-0,fre\n")
    yield Job("`query`, all lines", "query", index, level="line")
    yield Job("`stats`", "stats", index)
    yield Job("`models`", "list_models", index)
    yield Job("`verify`", "verify", index)
    yield Job("`route`", "route", index, folder / "routes")
    yield Job("`report`", "report", index, folder / "report.html")
    yield Job("`catalogue`", "catalogue", index, catalogue)
    yield Job("`accuracy --draw 50`", "accuracy", index, draw=50)
    yield Job("`correct`, a whole book", "correct", index, "book-0", "all", rotation=0)
    yield Job("`corrections`", "corrections", index)


def text_jobs(index: Path, folder: Path) -> Iterator[Job]:
    """Yield the jobs that read and export. OCR is slow, so it gets a fiftieth of the pages."""
    few = sorted(folder.glob("archive/*/*"))[::50]
    (folder / "few").mkdir()
    for file in few:
        (folder / "few" / file.name).symlink_to(file)
    small = folder / "few-index"
    scriptid.index_archive(folder / "few", small, prefect=False)
    yield Job("`ocr`, a fiftieth of the pages", "ocr", small, folder / "text")
    yield Job("`ocr`, nothing new", "ocr", small, folder / "text")
    yield Job("`search`, in that text", "search", small, "de")
    for kind in ("page", "alto", "hocr", "pdf"):
        yield Job(f"`export --format {kind}`", "export", index, folder / kind, format=kind)
    out = folder / "with-images"
    yield Job("`export --format page --images`", "export", index, out, format="page", images=True)
    yield Job("`audit`", "audit", index)


def teaching_jobs(archive: Path, index: Path, count: int, folder: Path) -> Iterator[Job]:
    rows = scriptid.query(index, min_confidence=0.9).to_pylist()
    lines = [f"archive/{row['source']},{row['script']}\n" for row in rows if row["scripts"]]
    labels = folder / "labels.csv"
    labels.write_text("".join(["file,script\n", *lines[: count // 10]]))
    model = folder / "model"
    yield Job("`train`, a tenth of the pages", "train", labels, model)
    yield Job("`evaluate`, the same", "evaluate", labels)
    taught = {"model": model, "prefect": False}
    yield Job("`index --model`, that taught one", "index_archive", archive, index, **taught)
    yield Job("`diff`", "diff", index, "default", model)
    yield Job("`synth`, a tenth as many pages", "synth", folder / "synth", count=count // 10)


def jobs(scans: Path, count: int) -> Iterator[Job]:
    """Yield the jobs in order. Each must be run before the next is asked for."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        archive = repeat_pages(scans, count, folder)
        index = folder / "index"
        write_unusual_inputs(scans, count, folder)
        yield from labelling_jobs(archive, count, folder)
        yield from query_jobs(index, folder)
        yield from text_jobs(index, folder)
        yield from teaching_jobs(archive, index, count, folder)


def main() -> None:
    parser = parser_with_pages(__doc__, 50)
    parser.add_argument("--python", action="store_true", help="call the functions instead")
    options = parser.parse_args()
    table = defaultdict(list)
    for count in (options.pages, GROWTH * options.pages):
        for job in jobs(options.scans, count):
            cost = job.from_python() if options.python else job.from_the_shell()
            table[job.name].append(cost)
            print(count, job.name, cost, file=sys.stderr)
    for name, costs in table.items():
        print_row(name, *costs)


if __name__ == "__main__":
    main()
