"""What screening a new model costs: python -m benchmarks.new_model --scans FOLDER [--new MODEL]

One new model is taught from the sample archive, and others may be named. The pages are copies of
the scans, so a full rerun's answers are those for the scans. Times are those of a run's four
stages with one worker, and so leave out the cluster's start.
"""

import shutil
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.measuring import images_in, measure, parser_with_pages, repeat_pages
from scriptid.archive import read_file
from scriptid.vision.samples import take_sample
from tests.runs import ROOT, by_source

MOST_COST, MOST_REOPENED, LEAST_AGREEMENT = 0.1, 0.15, 0.995


def sample_seconds(scans: list[Path]) -> float:
    """Return the CPU that a page's sample takes."""
    analyser, seconds = scriptid.load_model().analyser, 0.0
    for file in scans:
        page, lines, _ = analyser.segment(next(read_file(file))[1])
        started = time.process_time()
        take_sample(page, lines)
        seconds += time.process_time() - started
    return seconds / len(scans)


def main() -> None:
    parser = parser_with_pages(__doc__, 5_000)
    parser.add_argument("--new", action="append", default=[], help="a model's folder")
    options, is_met = parser.parse_args(), True
    scans, count = images_in(options.scans), options.pages
    with TemporaryDirectory() as scratch:
        archive, index = repeat_pages(options.scans, count, Path(scratch)), Path(scratch, "index")
        scriptid.train(ROOT / "samples/labels.jsonl", taught := Path(scratch, "taught"))
        first = measure(archive, index, 1, "--samples")
        before = by_source(index)
        size = sum(file.stat().st_size for file in index.glob("samples/*")) / count
        cost = sample_seconds(scans[::5]) * count / first.cpu_seconds
        print(f"first run: {first.seconds:.1f} s, {first.cpu_seconds:.1f} s of CPU")
        print(f"samples: {size:,.0f} bytes a page, and {cost:.1%} of its CPU")
        names = sorted(before, key=lambda source: int(Path(source).stem))
        for number, new in enumerate([taught, *options.new]):
            copy = shutil.copytree(index, Path(scratch, f"index-{number}"))
            run, screened = measure(archive, copy, 1, "--model", new, "--screen"), by_source(copy)
            answers = [next(scriptid.identify(scan, model=new)).script for scan in scans]
            full = dict(zip(names, cycle(answers)))
            changed, missed = (sum(full[n] != own[n] for n in names) for own in (before, screened))
            needless = (run.summary["pages_processed"] - changed + missed) / count
            share, cpu_share = run.seconds / first.seconds, run.cpu_seconds / first.cpu_seconds
            print(f"{Path(new).name}: {share:.1%} of the first run, and {cpu_share:.1%} of its CPU")
            print(f"  {changed} pages change, and {needless:.1%} of all were reopened beyond those")
            print(f"  {missed} missed, and {run.summary['estimated_missed']} estimated", flush=True)
            is_met &= share <= MOST_COST and needless <= MOST_REOPENED
            is_met &= 1 - missed / count >= LEAST_AGREEMENT
    raise SystemExit(not is_met)


if __name__ == "__main__":
    main()
