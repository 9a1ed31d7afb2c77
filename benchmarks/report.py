"""The time that a report takes: python -m benchmarks.report INDEX

`python -m benchmarks.scale FOLDER` writes an index for it.
"""

import argparse
import tempfile
from pathlib import Path

import scriptid
from benchmarks.measuring import children_cpu, clocked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    index = parser.parse_args().index
    pages = scriptid.count(index)["count"][0].as_py()
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "report.html")
        seconds, _ = clocked("report", index, file)
        size = file.stat().st_size / 1000
    print(f"{pages:,} pages: {seconds:.1f} s ({children_cpu():.1f} s of CPU), {size:.0f} KB")


if __name__ == "__main__":
    main()
