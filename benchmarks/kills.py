"""Kills drivers and workers at random moments, on disk and on MinIO: python -m benchmarks.kills

After each kill a bare glob must show no duplicate and no torn file, and in the end the index must
equal that of a clean run, with the corrections that were made during the kills.
Pages are analysed by the stand-in of the tests.
"""

import argparse
import os
import random
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.measuring import measure_index
from tests.kills import index_under_fire
from tests.runs import contents, read_table
from tests.servers import Minio
from tests.standin import install, write_pages

PAGES_A_ROUND = 40  # more than a round gets through
Correction = tuple[str, int, str]  # a document, a page and a script


def correct_a_page(index: str, chance: random.Random, made: list[Correction]) -> None:
    """Give a random page a new script, and add that correction to `made`."""
    row = chance.choice(read_table(index, "pages"))
    made.append((row["document"], row["page"], chance.choice(["Grek", "Thai"])))
    scriptid.correct(index, *made[-1])


def comparable(index: object) -> list[dict[object, object]]:
    """Return the tables without `revision`, which names the steps that made the corrections."""
    return [
        {key: row | {"revision": None} for key, row in rows.items()} for rows in contents(index)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="each kills a worker and the driver")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    install()
    with TemporaryDirectory() as scratch, Minio(Path(scratch, "minio")) as minio:
        os.environ.update(minio.environment, TMPDIR=scratch)
        archive = Path(scratch, "scans")
        for book in range(options.rounds):
            write_pages(archive / str(book), PAGES_A_ROUND, kind="slow")
        clean = Path(scratch, "clean")
        measure_index(archive, clean, workers=2)
        for place, index in {"disk": f"{scratch}/index", "MinIO": minio.new_bucket()}.items():
            made: list[Correction] = []
            correct = partial(correct_a_page, index, random.Random(options.seed), made)
            kills = index_under_fire(archive, index, options.rounds, options.seed, correct)
            expected = shutil.copytree(clean, Path(scratch, f"expected-{place}"))
            for correction in made:
                scriptid.correct(expected, *correction)
            if comparable(index) != comparable(expected):
                raise SystemExit(f"{place}: after {kills} kills the index differs from a clean one")
            print(f"{place}: after {kills} kills and {len(made)} corrections it is as if clean")


if __name__ == "__main__":
    main()
