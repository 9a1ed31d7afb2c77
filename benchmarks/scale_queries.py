"""Queries on an index of `benchmarks.scale`: python -m benchmarks.scale_queries INDEX

Each figure is the median of three, with the files in the system's cache.
"""

import argparse
from statistics import median

from benchmarks.measuring import clocked
from benchmarks.scale import RARE

QUERIES = {
    "--count-by script": 1,
    f"--script {RARE} --format csv": 1,
    f"--script {RARE} --level line --count": 3,
    "--level document --format csv": 5,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    index, is_met = parser.parse_args().index, True
    for options, target in QUERIES.items():
        seconds = median(clocked("query", index, *options.split())[0] for _ in range(3))
        print(f"{options}: {seconds:.2f} s (target: under {target})", flush=True)
        is_met &= seconds < target
    raise SystemExit(not is_met)


if __name__ == "__main__":
    main()
