"""Train and score the published methods, the shipped model and Tesseract on the same pages.

python -m benchmarks.methods MATERIALS REAL OUT

MATERIALS is the folder of fonts and text that rebuilding the model fetches. REAL is JSON Lines
with each scan's `file`, `scripts`, `source` (its book), `kind`, `level` and `dominant_clear`.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.methods import report, variants
from benchmarks.methods.bed import Bed
from benchmarks.methods.papers import PAPERS, reproduce
from benchmarks.methods.scoring import milliseconds, score
from scriptid.methods import METHODS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("materials", "real", "out"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    options = parser.parse_args()
    # `edges` and `strokes` are not for pages, and are measured by `benchmarks.methods.media`.
    methods = [name for name in METHODS if name not in ("edges", "strokes")]
    bed = Bed(options.out)
    bed.build(options.materials, options.real)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        scores = {
            name: pool.submit(score, name, bed) for name in (*methods, "default", "tesseract")
        }
        papers = {
            method: [pool.submit(reproduce, method, *trial) for trial in bed.paper_trials(method)]
            for method in PAPERS
        }
        ensembles = pool.submit(
            variants.ensembles, bed.labels("taught"), bed.labels("unseen fonts")
        )
        harmonics = [
            pool.submit(variants.harmonics_alone, taught, tried)
            for taught, tried, _ in bed.paper_trials("profile")
        ]
    results = {
        # The timing is done now, when nothing else is running.
        "readers": {
            name: future.result() | {"ms": milliseconds(name, bed)}
            for name, future in scores.items()
        },
        "papers": {
            method: [future.result() for future in futures] for method, futures in papers.items()
        },
        "ensembles": ensembles.result(),
        "harmonics": [future.result() for future in harmonics],
    }
    (options.out / "results.json").write_text(json.dumps(results, indent=1))
    report.print_tables(results)
    report.plot(results, options.out / "methods.png")


if __name__ == "__main__":
    main()
