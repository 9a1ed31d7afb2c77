"""The CPU that `index` takes a page, beside `identify`: python -m benchmarks.overhead

Start-up is measured on one page, and subtracted from both.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import children_cpu, clocked, measure, parser_with_pages, repeat_pages

TARGET = 1.15


def main() -> None:
    options, costs = parser_with_pages(__doc__, 5000).parse_args(), []
    for count in (1, options.pages):
        with TemporaryDirectory() as scratch:
            archive, before = repeat_pages(options.scans, count, Path(scratch)), children_cpu()
            clocked("identify", "--json", *sorted(archive.glob("*/*")))
            alone = children_cpu() - before
            run = measure(archive, Path(scratch, "index"), os.cpu_count() or 1)
            costs.append((alone, run.cpu_seconds))
    alone, indexed = (1000 * (all_ - one) / (count - 1) for one, all_ in zip(*costs, strict=True))
    print(f"identify {alone:.1f} ms a page, index {indexed:.1f} ms: {indexed / alone:.2f} times")
    raise SystemExit(indexed > TARGET * alone)


if __name__ == "__main__":
    main()
