"""Runs `scriptid index` as a user does, and measures it from outside."""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import psutil

from tests.runs import ROOT, Command

MB = 1e6
IMAGES = {".jpg", ".png", ".tif", ".jp2", ".webp"}


@dataclass(frozen=True)
class Measured:
    summary: dict[str, Any]
    cpu_seconds: float  # of all its processes, start-up included
    driver_memory: int  # at its highest
    worker_memory: list[list[int]]  # each worker's, over time

    @property
    def seconds(self) -> float:
        """On the clock, from the first step to the last."""
        return sum(self.summary["seconds"].values())

    @property
    def rate(self) -> float:
        return self.summary["pages_processed"] / self.seconds


def measure(
    archive: object, index: object, workers: int, *options: object, **environment: str
) -> Measured:
    before, driver, others = children_cpu(), 0, defaultdict(list)
    arguments = "index", archive, index, "--json", "--no-prefect", "--workers", workers
    with Command(*arguments, *options, **environment) as command:
        while command.is_running():
            with suppress(psutil.Error):
                driver = max(driver, psutil.Process(command.process.pid).memory_info().rss)
                for worker in command.workers():
                    others[worker.pid].append(worker.memory_info().rss)
            time.sleep(0.25)
        if command.wait():
            raise SystemExit(command.err)
    return Measured(json.loads(command.out), children_cpu() - before, driver, [*others.values()])


def parser_with_pages(description: str | None, count: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scans", type=Path, default=ROOT / "samples/archive", help="real pages")
    parser.add_argument("--pages", type=int, default=count, help="how many, with repeats")
    return parser


def images_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in IMAGES)


def repeat_pages(scans: Path, count: int, folder: Path) -> Path:
    """Make books of 500 pages, no two alike. Decoders ignore the number that follows a picture."""
    for number, image in zip(range(count), cycle(images_in(scans))):
        (book := folder / "archive" / f"book-{number // 500}").mkdir(parents=True, exist_ok=True)
        (book / f"{number}{image.suffix}").write_bytes(image.read_bytes() + b"%08d" % number)
    return folder / "archive"


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def clocked(*arguments: object) -> tuple[float, str]:
    """Return a command's seconds on the clock, start-up included, and what it printed."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "scriptid", *map(str, arguments)], capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started, done.stdout
