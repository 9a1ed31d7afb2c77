"""Train one reader on the test bed, and score it on every set."""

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
    if name == "tesseract":
        return lambda scan: peer.script_of(scan.pixels(1))
    if name != "default" and not folder.exists():
        scriptid.train(taught, folder, method=name)
    model = load_model(name if name == "default" else str(folder))
    return lambda scan: model.analyse(scan).script


def judged(read: Callable[[Scan], str], rows: list[Labelled]) -> Evaluation:
    return summarise([Answer(r.file, 1, r.script, read(scan), 1) for (r,), scan in scans_of(rows)])


def score(name: str, bed: Bed) -> dict[str, float]:
    """Return the share of pages right in each set, with every script counting the same."""

    def by_script(read: Callable[[Scan], str], part: str) -> dict[str, float]:
        tallies = judged(read, read_labels(str(bed.labels(part)))).scripts
        return {script: tally.accuracy for script, tally in tallies.items()}

    read = reader(name, bed.labels("taught"), bed.model(name))
    sets = {part: by_script(read, part) for part in bed.trials()}
    sets["in Tesseract's scripts"] = {
        s: x for s, x in sets["real pages"].items() if s in peer.SCRIPTS
    }
    shares = {part: fmean(own.values()) for part, own in sets.items()}
    others = []
    for split in range(SPLITS):
        read = reader(name, bed.labels(f"few books {split}"), bed.model(f"{name} {split}"))
        others += by_script(read, f"other books {split}").values()
    return shares | {"other books": fmean(others)}


def milliseconds(name: str, bed: Bed) -> float:
    read = reader(name, bed.labels("taught"), bed.model(name))
    rows = Random(0).sample(read_labels(str(bed.labels("real pages"))), TIMED_PAGES)
    judged(read, rows[:1])
    started = time.process_time()
    judged(read, rows)
    return 1000 * (time.process_time() - started) / len(rows)
