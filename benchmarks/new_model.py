"""What screening a new model costs: python -m benchmarks.new_model --scans FOLDER [--new MODEL]

One new model is taught from the sample archive, and others may be named. The pages are copies of
the scans, so a full rerun's answers are those for the scans. Times are those of a run's four
steps with one worker, and so leave out the cluster's start.
"""

import shutil
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.measuring import IndexRun, images_in, measure_index, parser_with_pages, repeat_pages
from scriptid.archive import read_file
from scriptid.vision.samples import take_sample
from tests.runs import ROOT, by_source


def sample_seconds(scans: list[Path]) -> float:
    """Return the mean CPU seconds that taking a page's sample costs."""
    analyser = scriptid.load_model().analyser
    seconds = 0.0
    for file in scans:
        _, scan = next(read_file(file))
        page, lines, _ = analyser.segment(scan)
        started = time.process_time()
        take_sample(page, lines)
        seconds += time.process_time() - started
    return seconds / len(scans)


def print_misses(
    run: IndexRun, before: dict[str, str], screened: dict[str, str], answers: list[str]
) -> None:
    """Compare the pages' scripts, before and after screening, with those of a full rerun.

    `answers` are the new model's scripts for the scans, of which the pages are copies in turn.
    """
    sources = sorted(before, key=lambda source: int(Path(source).stem))
    full_rerun = dict(zip(sources, cycle(answers)))
    changed = sum(full_rerun[source] != before[source] for source in sources)
    missed = sum(full_rerun[source] != screened[source] for source in sources)
    needless = (run.summary["pages_processed"] - changed + missed) / len(sources)
    print(f"  {changed} pages change, and {needless:.1%} of all were reopened beyond those")
    print(f"  {missed} missed, and {run.summary['estimated_missed']} estimated", flush=True)


def main() -> None:
    parser = parser_with_pages(__doc__, 5_000)
    parser.add_argument("--new", action="append", default=[], help="a model's folder")
    options = parser.parse_args()
    scans = images_in(options.scans)
    with TemporaryDirectory() as scratch:
        archive = repeat_pages(options.scans, options.pages, Path(scratch))
        index = Path(scratch, "index")
        taught = Path(scratch, "taught")
        scriptid.train(ROOT / "samples/labels.jsonl", taught)

        first = measure_index(archive, index, "--samples", workers=1)
        size = sum(file.stat().st_size for file in index.glob("samples/*")) / options.pages
        cost = sample_seconds(scans[::5]) * options.pages / first.cpu_seconds
        print(f"first run: {first.seconds:.1f} s, {first.cpu_seconds:.1f} s of CPU")
        print(f"samples: {size:,.0f} bytes a page, and {cost:.1%} of its CPU")

        for number, model in enumerate([taught, *options.new]):
            copy = shutil.copytree(index, Path(scratch, f"index-{number}"))
            run = measure_index(archive, copy, "--model", model, "--screen", workers=1)
            print(
                f"{Path(model).name}: {run.seconds / first.seconds:.1%} of the first run, "
                f"and {run.cpu_seconds / first.cpu_seconds:.1%} of its CPU"
            )
            answers = [next(scriptid.identify(scan, model=model)).script for scan in scans]
            print_misses(run, by_source(index), by_source(copy), answers)


if __name__ == "__main__":
    main()
