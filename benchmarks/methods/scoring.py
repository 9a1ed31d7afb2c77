"""Scores one reader on every set: a published method, the shipped model or Tesseract."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import fmean

import scriptid
from benchmarks import peer
from benchmarks.methods.bed import SPLITS, Bed
from scriptid.models import load_model
from scriptid.records import Scan
from scriptid.training.evaluation.metrics import Answer, Evaluation, summarise
from scriptid.training.labels import Labelled, read_labels, scans_of

TIMED_PAGES = 60


def reader(name: str, taught: Path, folder: Path) -> Callable[[Scan], str]:
    """Return a function that gives a scan's script. A method is first trained into `folder`."""
    if name == "tesseract":
        return lambda scan: peer.script_of(scan.pixels(1))
    if name != "default" and not folder.exists():
        scriptid.train(taught, folder, method=name)
    model = load_model(name if name == "default" else str(folder))
    return lambda scan: model.analyse(scan).script


def evaluate(read: Callable[[Scan], str], rows: list[Labelled]) -> Evaluation:
    """Compare a reader's script for each page with its label."""
    page, confidence = 1, 1  # which do not count here
    return summarise(
        [
            Answer(row.file, page, row.script, read(scan), confidence)
            for (row,), scan in scans_of(rows)
        ]
    )


def score(name: str, bed: Bed) -> dict[str, float]:
    """Return the share of pages right in each set, with every script counting the same."""

    def by_script(read: Callable[[Scan], str], part: str) -> dict[str, float]:
        tallies = evaluate(read, read_labels(str(bed.labels(part)))).scripts
        return {script: tally.accuracy for script, tally in tallies.items()}

    read = reader(name, bed.labels("taught"), bed.model(name))
    sets = {part: by_script(read, part) for part in bed.trials()}
    sets["in Tesseract's scripts"] = {
        script: share for script, share in sets["real pages"].items() if script in peer.SCRIPTS
    }
    shares = {part: fmean(scripts.values()) for part, scripts in sets.items()}
    others = []
    for split in range(SPLITS):
        read = reader(name, bed.labels(f"few books {split}"), bed.model(f"{name} {split}"))
        others += by_script(read, f"other books {split}").values()
    return shares | {"other books": fmean(others)}


def milliseconds(name: str, bed: Bed) -> float:
    """Return a reader's CPU for a real page, after one page to warm up."""
    read = reader(name, bed.labels("taught"), bed.model(name))
    rows = Random(0).sample(read_labels(str(bed.labels("real pages"))), TIMED_PAGES)
    evaluate(read, rows[:1])
    started = time.process_time()
    evaluate(read, rows)
    return 1000 * (time.process_time() - started) / len(rows)
