"""Teach a model from one half of the test bed, and count what it does to the other half.

python -m benchmarks.teaching_harm PAGES
"""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.testbed.labels import HALVES, is_right, read_pages
from scriptid.models import prepare_process

WORST = 15
FEWEST_LEARNT, MOST_LOST = 13, 1


def answers(rows, folder, model="default"):
    """Return whether each page is right, its confidence and its script, by file."""
    pages = scriptid.identify([folder / row["file"] for row in rows], model=model)
    return {
        row["file"]: (is_right(row, page.script), page.confidence, page.script)
        for row, page in zip(rows, pages, strict=True)
    }


def trial(name, taught, others, before, folder):
    """Print one trial, and return how many taught pages are right and how many others are lost."""
    with TemporaryDirectory() as scratch:
        labels = Path(scratch, "labels.csv")
        with labels.open("w", newline="", encoding="utf-8") as out:
            table = [(folder / row["file"], row["scripts"][0]) for row in taught]
            csv.writer(out).writerows([("file", "script"), *table])
        report = scriptid.train(labels, Path(scratch, "model"))
        after = answers(others, folder, Path(scratch, "model"))
    learnt = report.rows - len(report.not_learnt)
    lost = sum(before[file][0] and not after[file][0] for file in after)
    gained = sum(after[file][0] and not before[file][0] for file in after)
    same = sum(after[file] == before[file] for file in after)
    print(
        f"{name}: {learnt} of {len(taught)} come out as taught. Of {len(others)} other pages, "
        f"{lost} are lost, {gained} are gained, and {same} keep their script and confidence."
    )
    return learnt, lost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="the folder that the test bed was fetched to")
    folder = parser.parse_args().pages.resolve()
    prepare_process()
    rows = [row for row in read_pages() if (folder / row["file"]).exists()]
    before = answers(rows, folder)
    is_met = True
    for half in HALVES:
        written = [row for row in rows if row["half"] == half and row["kind"] != "no-text"]
        worst = sorted(written, key=lambda row: before[row["file"]][:2])[:WORST]
        others = [row for row in rows if row["half"] != half]
        learnt, lost = trial(f"The worst of {half}", worst, others, before, folder)
        is_met &= learnt >= FEWEST_LEARNT and lost <= MOST_LOST
    grantha = [row for row in rows if row["scripts"][:1] == ["Gran"]]
    others = [row for row in rows if row not in grantha]
    learnt, lost = trial("Grantha", grantha, others, before, folder)
    raise SystemExit(not (is_met and learnt == len(grantha) and lost <= MOST_LOST))


if __name__ == "__main__":
    main()
