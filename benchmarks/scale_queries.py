"""Queries on an index of `benchmarks.scale`: python -m benchmarks.scale_queries INDEX

Each figure is the median of three, with the files in the system's cache.
"""

import argparse
from statistics import median

from benchmarks.measuring import clocked
from benchmarks.scale import RARE

QUERIES = [
    "--count-by script",
    f"--script {RARE} --format csv",
    f"--script {RARE} --level line --count",
    "--level document --format csv",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    index = parser.parse_args().index
    for options in QUERIES:
        runs = [clocked("query", index, *options.split()) for _ in range(3)]
        print(f"{options}: {median(seconds for seconds, _ in runs):.2f} s", flush=True)


if __name__ == "__main__":
    main()
