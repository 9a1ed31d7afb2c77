"""Kills drivers and workers at random moments, on disk and on MinIO: python -m benchmarks.kills

After each kill a bare glob must show no duplicate and no torn file, and in the end the index must
equal that of a clean run. Pages are analysed by the stand-in of the tests.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import measure
from tests.kills import index_under_fire
from tests.runs import contents
from tests.servers import Minio
from tests.standin import install, write_pages

PAGES_A_ROUND = 40  # more than a round gets through


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30, help="each kills a worker and the driver")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    install()
    with TemporaryDirectory() as scratch, Minio(Path(scratch, "minio")) as minio:
        os.environ.update(minio.environment, TMPDIR=scratch)
        archive = Path(scratch, "scans")
        for book in range(options.rounds):
            write_pages(archive / str(book), PAGES_A_ROUND, kind="slow")
        measure(archive, clean := Path(scratch, "clean"), workers=2)
        for place, index in {"disk": f"{scratch}/index", "MinIO": minio.new_bucket()}.items():
            kills = index_under_fire(archive, index, options.rounds, options.seed)
            if contents(index) != contents(clean):
                raise SystemExit(f"{place}: after {kills} kills the index differs from a clean one")
            print(f"{place}: after {kills} kills the index equals a clean one")


if __name__ == "__main__":
    main()
