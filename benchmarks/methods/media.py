"""The methods for captions and pen strokes, beside the shipped model, on sources left out in turn.

python -m benchmarks.methods.media SCENES INK

Each is JSON Lines with a `file`, its `scripts`, its `source` and its `level`. A `note` that says
"writer N" or "drawer N" splits a source by writer.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.methods.pages import Row, write_labels
from scriptid.scripts import with_variants

FOLDS = 4


def folds(labels: Path, scripts: set[str] | None, levels: set[str]) -> list[list[Row]]:
    """Split the files into folds, so that each writer or source is in only one of them.

    `scripts` may be None for all. A script with a single writer or source is left out.
    """
    by_script = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, labels.read_text().splitlines()):
        script = row["scripts"][0]
        writer = re.search(r"(writer|drawer) \d+", row.get("note", ""))
        if row["level"] in levels and (scripts is None or script in scripts):
            origin = (row["source"], writer[0] if writer else None)
            by_script[script][origin].append(str(labels.parent / row["file"]))
    dealt = [[] for _ in range(FOLDS)]
    for script, by_origin in by_script.items():
        if len(by_origin) > 1:
            for number, files in enumerate(by_origin.values()):
                dealt[number % FOLDS] += [(file, script) for file in files]
    return [fold for fold in dealt if fold]


def compare(title: str, method: str, all_folds: list[list[Row]]) -> None:
    """Try each fold on the shipped model, and on the method as taught from the other folds."""
    is_right = {method: defaultdict(list), "shipped": defaultdict(list)}  # then by script
    for tried in all_folds:
        with TemporaryDirectory() as scratch:
            rows = [row for fold in all_folds if fold is not tried for row in fold]
            taught_model = Path(scratch, "model")
            labels = write_labels(Path(scratch, "taught.jsonl"), rows)
            scriptid.train(labels, taught_model, method=method)
            for name, model in {method: taught_model, "shipped": "default"}.items():
                pages = scriptid.identify([file for file, _ in tried], model=model)
                for page, (_, script) in zip(pages, tried, strict=True):
                    is_right[name][script].append(page.script in with_variants(script))
    print(f"{title}: {sum(map(len, all_folds))} files")
    for name, by_script in is_right.items():
        details = ", ".join(
            f"{script} {fmean(marks):.0%} of {len(marks)}" for script, marks in by_script.items()
        )
        print(f"  {name}: {fmean(map(fmean, by_script.values())):.0%} ({details})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("scenes", "ink"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    options = parser.parse_args()
    text = {"word", "line"}
    compare("Signs, Latin and Han", "edges", folds(options.scenes, {"Latn", "Hani"}, text))
    compare("Signs, all scripts", "edges", folds(options.scenes, None, text))
    compare("Ink, words and lines", "strokes", folds(options.ink, None, text))
    compare("Ink, characters", "strokes", folds(options.ink, None, {"character"}))


if __name__ == "__main__":
    main()
