"""Workers' memory over a long run with the real model: python -m benchmarks.soak"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import MB, measure, parser_with_pages, repeat_pages

WORKERS, LIMIT, FLAT = 2, 1000 * MB, 1.1


def main() -> None:
    options = parser_with_pages(__doc__, 20_000).parse_args()
    with TemporaryDirectory() as scratch:
        archive = repeat_pages(options.scans, options.pages, Path(scratch))
        run = measure(archive, Path(scratch, "index"), WORKERS)
    print(f"{options.pages:,} pages at {run.rate:.1f} a second; {len(run.worker_memory)} workers")
    is_met = len(run.worker_memory) == WORKERS  # a restart would hide a leak
    for series in run.worker_memory:
        size = len(series) // 4
        peaks = [max(series[quarter * size : (quarter + 1) * size]) for quarter in range(4)]
        growth = max(peaks[2:]) / max(peaks[:2])
        shown = ", ".join(f"{peak / MB:.0f}" for peak in peaks)
        print(f"peak MB in each quarter: {shown}; second half over first: {growth:.2f}")
        is_met &= max(series) < LIMIT and growth <= FLAT
    raise SystemExit(not is_met)


if __name__ == "__main__":
    main()
