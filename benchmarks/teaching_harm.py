"""Teach a model from one half of the test bed, and count what it does to the other half.

python -m benchmarks.teaching_harm PAGES
"""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import scriptid
from benchmarks.testbed.labels import HALVES, is_right, read_pages
from scriptid.models import prepare_process

WORST = 15  # pages to teach from


class Answer(NamedTuple):
    """A model's answer for a page. Answers sort from the worst to the best."""

    is_right: bool
    confidence: float
    script: str


def answers(rows, folder, model="default"):
    """Return a model's answer for each row, by file."""
    pages = scriptid.identify([folder / row["file"] for row in rows], model=model)
    return {
        row["file"]: Answer(is_right(row, page.script), page.confidence, page.script)
        for row, page in zip(rows, pages, strict=True)
    }


def trial(name, taught, others, before, folder):
    """Teach a model from some rows, and print how its answers on others differ from `before`."""
    with TemporaryDirectory() as scratch:
        labels = Path(scratch, "labels.csv")
        with labels.open("w", newline="", encoding="utf-8") as out:
            table = [(folder / row["file"], row["scripts"][0]) for row in taught]
            csv.writer(out).writerows([("file", "script"), *table])
        report = scriptid.train(labels, Path(scratch, "model"))
        after = answers(others, folder, Path(scratch, "model"))
    learnt = report.rows - len(report.not_learnt)
    lost = sum(before[file].is_right and not after[file].is_right for file in after)
    gained = sum(after[file].is_right and not before[file].is_right for file in after)
    same = sum(after[file] == before[file] for file in after)
    print(
        f"{name}: {learnt} of {len(taught)} come out as taught. Of {len(others)} other pages, "
        f"{lost} are lost, {gained} are gained, and {same} keep their script and confidence."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="the folder that the test bed was fetched to")
    folder = parser.parse_args().pages.resolve()
    prepare_process()
    rows = [row for row in read_pages() if (folder / row["file"]).exists()]
    before = answers(rows, folder)
    for half in HALVES:
        written = [row for row in rows if row["half"] == half and row["kind"] != "no-text"]
        worst = sorted(written, key=lambda row: before[row["file"]][:2])[:WORST]
        others = [row for row in rows if row["half"] != half]
        trial(f"The worst of {half}", worst, others, before, folder)
    grantha = [row for row in rows if row["scripts"][:1] == ["Gran"]]
    others = [row for row in rows if row not in grantha]
    trial("Grantha", grantha, others, before, folder)


if __name__ == "__main__":
    main()
