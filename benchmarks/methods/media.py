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
from benchmarks.methods.pages import write_labels
from scriptid.scripts import with_variants

FOLDS = 4


def folds(labels: Path, scripts: set[str] | None, levels: set[str]) -> list[list[tuple[Path, str]]]:
    """Deal each script's writers or sources out in turn. A script with only one is left out."""
    groups = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, labels.read_text().splitlines()):
        script, writer = row["scripts"][0], re.search(r"(writer|drawer) \d+", row.get("note", ""))
        if row["level"] in levels and script in (scripts or {script}):
            groups[script][row["source"], writer and writer[0]].append(labels.parent / row["file"])
    dealt = [[] for _ in range(FOLDS)]
    for script, own in groups.items():
        for number, files in enumerate(own.values() if len(own) > 1 else ()):
            dealt[number % FOLDS] += [(file, script) for file in files]
    return [fold for fold in dealt if fold]


def compare(title: str, method: str, dealt: list[list[tuple[Path, str]]]) -> None:
    right = {name: defaultdict(list) for name in (method, "shipped")}
    for tried in dealt:
        with TemporaryDirectory() as scratch:
            taught, model = Path(scratch, "taught.jsonl"), Path(scratch, "model")
            write_labels(taught, [(str(f), s) for own in dealt if own is not tried for f, s in own])
            scriptid.train(taught, model, method=method)
            for name, own in ((method, model), ("shipped", "default")):
                pages = scriptid.identify([file for file, _ in tried], model=own)
                for page, (_, script) in zip(pages, tried, strict=True):
                    right[name][script].append(page.script in with_variants(script))
    print(f"{title}: {sum(map(len, dealt))} files")
    for name, scripts in right.items():
        each = ", ".join(f"{s} {fmean(own):.0%} of {len(own)}" for s, own in scripts.items())
        print(f"  {name}: {fmean(map(fmean, scripts.values())):.0%} ({each})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("scenes", "ink"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    options, text = parser.parse_args(), {"word", "line"}
    compare("Signs, Latin and Han", "edges", folds(options.scenes, {"Latn", "Hani"}, text))
    compare("Signs, all scripts", "edges", folds(options.scenes, None, text))
    compare("Ink, words and lines", "strokes", folds(options.ink, None, text))
    compare("Ink, characters", "strokes", folds(options.ink, None, {"character"}))


if __name__ == "__main__":
    main()
