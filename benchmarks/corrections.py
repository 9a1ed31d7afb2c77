"""Corrections in a full shard: python -m benchmarks.corrections

The shard has five documents of 1,000 pages, each with 30 lines that have baselines and polygons.
"""

import time
from tempfile import TemporaryDirectory

import scriptid
from tests.index.built import build, line, scan

DOCUMENTS = 5
PAGES = 1_000
LINES = 30
# Each step's document, its pages, and what is said of them. Saying nothing is an undo.
STEPS = {
    "One page": ("0", 1, {"script": "Beng"}),
    "One line": ("0", 2, {"script": "Grek", "line": 3}),
    f"{PAGES:,} pages": ("1", "all", {"script": "Beng", "handwritten": True, "rotation": 180}),
    "One page, beside those": ("0", 3, {"script": "Beng"}),
    f"Undoing {PAGES:,} pages": ("1", "all", {}),
}


def shaped_line(y: int) -> dict[str, object]:
    """Return a line whose top is at `y`, with a baseline and a polygon like a traced one's."""
    baseline = [[x, y + 24] for x in range(100, 901, 200)]
    polygon = [[x, y] for x, _ in baseline] + [[x, y + 30] for x, _ in reversed(baseline)]
    return line("Deva", y, baseline=baseline, polygon=polygon)


def main() -> None:
    lines = [shaped_line(100 + 40 * number) for number in range(LINES)]
    with TemporaryDirectory() as index:
        documents = {str(name): [scan(lines) for _ in range(PAGES)] for name in range(DOCUMENTS)}
        build(index, documents)
        for name, (document, pages, said) in STEPS.items():
            started = time.perf_counter()
            cpu_before = time.process_time()
            scriptid.correct(index, document, pages, **said)
            seconds = time.perf_counter() - started
            print(f"{name}: {seconds:.2f} s ({time.process_time() - cpu_before:.2f} of CPU)")


if __name__ == "__main__":
    main()
