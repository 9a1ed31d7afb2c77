"""What a new model costs beside the first run: python -m benchmarks.new_model --scans FOLDER

The new model is the one given, or else one that is taught from the sample archive. Times are those
of a run's four stages with one worker, and so leave out the cluster's start.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.measuring import measure, parser_with_pages, repeat_pages
from tests.runs import ROOT, by_source

MOST_COST, MOST_REOPENED, LEAST_AGREEMENT = 0.1, 0.15, 0.995


def main() -> None:
    parser = parser_with_pages(__doc__, 700)
    parser.add_argument("--old", default="default", help="the model of the first run")
    parser.add_argument("--new", help="a model's folder")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        archive = repeat_pages(options.scans, options.pages, Path(scratch))
        index, copy, bare = (Path(scratch, name) for name in ("index", "copy", "bare"))
        if not (new := options.new):
            scriptid.train(ROOT / "samples/labels.jsonl", new := Path(scratch, "model"))
        runs = {"first run": measure(archive, index, 1, "--model", options.old)}
        runs["without samples"] = measure(archive, bare, 1, "--model", options.old, "--no-samples")
        sample_bytes = sum(file.stat().st_size for file in index.glob("samples/*"))
        before = by_source(shutil.copytree(index, copy))
        runs["full rerun"] = measure(archive, index, 1, "--model", new)
        runs["--screen"] = screening = measure(archive, copy, 1, "--model", new, "--screen")
        full, screened = by_source(index), by_source(copy)

    first = runs["first run"]
    for name, run in runs.items():
        print(
            f"{name}: {run.summary['pages_processed']:,} pages, {run.seconds:.1f} s "
            f"({run.seconds / first.seconds:.1%}), {run.cpu_seconds:.1f} s of CPU with start-up"
        )
    changed = sum(full[name] != before[name] for name in full)
    missed = sum(full[name] != screened[name] for name in full)
    needless = (screening.summary["pages_processed"] - changed + missed) / len(full)
    print(f"samples: {sample_bytes / len(full):,.0f} bytes a page")
    print(f"{changed} pages change; {needless:.1%} of all were reopened beyond those")
    print(f"{missed} missed, and {screening.summary['estimated_missed']} estimated")
    is_cheap = screening.seconds <= MOST_COST * first.seconds and needless <= MOST_REOPENED
    raise SystemExit(not is_cheap or 1 - missed / len(full) < LEAST_AGREEMENT)


if __name__ == "__main__":
    main()
