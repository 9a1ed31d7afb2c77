"""How much faster two workers are than one, with the real model: python -m benchmarks.workers"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import measure_index, parser_with_pages, repeat_pages


def main() -> None:
    options = parser_with_pages(__doc__, 3_000).parse_args()
    rates = []
    with TemporaryDirectory() as scratch:
        archive = repeat_pages(options.scans, options.pages, Path(scratch))
        for workers in (1, 2):
            run = measure_index(archive, Path(scratch, f"index-{workers}"), workers=workers)
            rates.append(run.pages_a_second)
            cost = 1000 * run.cpu_seconds / options.pages
            print(f"workers: {workers}, {rates[-1]:.1f} pages a second, {cost:.0f} ms of CPU each")
    print(f"two workers are {rates[1] / rates[0]:.2f} times as fast as one")


if __name__ == "__main__":
    main()
