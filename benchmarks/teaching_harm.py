"""Teaches from a set's worst pages, and measures the others: python -m benchmarks.teaching_harm SET

SET holds pages, and a `labels.jsonl` with each one's `file` and its `scripts`, the main one first.
"""

import argparse
import csv
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from scriptid.models import prepare_process
from scriptid.training.evaluation.metrics import answers_of
from scriptid.training.labels import read_labels

WORST, DOUBTFUL, MORE_DOUBTFUL = 15, 0.9, 1.1


def labels_file(file, rows):
    with file.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([("file", "script"), *rows])
    return str(file)


def counts(answers):
    return sum(a.right for a in answers), sum(a.confidence < DOUBTFUL for a in answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    folder = parser.parse_args().set.resolve()
    prepare_process()
    rows = map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())
    pages = [
        (folder / row["file"], row["scripts"][0])
        for row in rows
        if row["scripts"] and row.get("level", "page") == "page"
    ]
    with TemporaryDirectory() as name:
        scratch = Path(name)
        labels = read_labels(labels_file(scratch / "all.csv", pages))
        before = answers_of(scriptid.load_model(), labels)[0]
        before.sort(key=lambda answer: (answer.right, answer.confidence))
        worst, others = before[:WORST], before[WORST:]
        taught = labels_file(scratch / "worst.csv", [(a.file, a.truth) for a in worst])
        report = scriptid.train(taught, scratch / "model")
        after = answers_of(scriptid.load_model(scratch / "model"), labels)[0]
    files = {answer.file for answer in worst}
    learnt = counts([answer for answer in after if answer.file in files])
    old, new = counts(others), counts([answer for answer in after if answer.file not in files])
    print(f"The {WORST} taught pages: {counts(worst)[0]} right, then {learnt[0]}")
    if report.after:
        tested = report.after.overall
        print(f"The report: {tested.accuracy:.0%} right of {tested.count} tested")
    print(f"The other {len(others)}: {old[0]} right, then {new[0]};", end=" ")
    print(f"{old[1]} below {DOUBTFUL}, then {new[1]}")
    raise SystemExit(new[0] < old[0] or new[1] > MORE_DOUBTFUL * old[1])


if __name__ == "__main__":
    main()
