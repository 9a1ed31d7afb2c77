"""The CPU that `index` takes a page, beside `identify`: python -m benchmarks.overhead

Start-up is measured on one page, and subtracted from both.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import (
    children_cpu,
    clocked,
    measure_index,
    parser_with_pages,
    repeat_pages,
)


def cpu_seconds(scans: Path, pages: int) -> tuple[float, float]:
    """Return the CPU of `identify`, and that of `index`, over so many pages."""
    with TemporaryDirectory() as scratch:
        archive = repeat_pages(scans, pages, Path(scratch))
        before = children_cpu()
        clocked("identify", "--json", *sorted(archive.glob("*/*")))
        identify = children_cpu() - before
        run = measure_index(archive, Path(scratch, "index"), workers=os.cpu_count() or 1)
        return identify, run.cpu_seconds


def main() -> None:
    options = parser_with_pages(__doc__, 1_200).parse_args()
    identify_start, index_start = cpu_seconds(options.scans, 1)
    identify_all, index_all = cpu_seconds(options.scans, options.pages)
    identify = 1000 * (identify_all - identify_start) / (options.pages - 1)
    index = 1000 * (index_all - index_start) / (options.pages - 1)
    print(f"identify {identify:.1f} ms a page, index {index:.1f} ms: {index / identify:.2f} times")


if __name__ == "__main__":
    main()
