"""Queries and views on an index of `benchmarks.scale`: python -m benchmarks.scale_queries INDEX

Each figure is the median of three, with the files in the system's cache.
"""

import argparse
from statistics import median

import httpx

from benchmarks.measuring import clocked
from benchmarks.scale import RARE
from tests.runs import Command
from tests.servers import free_port, is_listening, wait_for

QUERIES = {
    "--count-by script": 1,
    f"--script {RARE} --format csv": 1,
    f"--script {RARE} --level line --count": 3,
    "--level document --format csv": 5,
}
VIEWS = (
    "/",
    "/documents",
    "/search",
    f"/search?script={RARE}",
    "/search?document=0000777.zip",
    "/page?document=0000777.zip&page=250",
    "/review",
    "/changes",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    index, port, times = parser.parse_args().index, free_port(), []

    def report(name: str, seconds: float, target: float) -> None:
        print(f"{name}: {seconds:.2f} s (target: under {target})", flush=True)
        times.append(seconds / target)

    for options, target in QUERIES.items():
        report(
            options, median(clocked("query", index, *options.split())[0] for _ in range(3)), target
        )
    with Command("serve", index, "--port", port), httpx.Client(timeout=60) as client:
        wait_for(lambda: is_listening(port))
        for view in VIEWS:
            answers = [client.get(f"http://127.0.0.1:{port}{view}") for _ in range(3)]
            report(view, median(a.raise_for_status().elapsed.total_seconds() for a in answers), 1)
    raise SystemExit(max(times) >= 1)


if __name__ == "__main__":
    main()
