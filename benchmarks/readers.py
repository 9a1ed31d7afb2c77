"""Queries beside a writer that never pauses, on a disk and on MinIO: python -m benchmarks.readers

Every query must succeed, and find each shard whole and in one version. On MinIO, every other
query reads the files in parts, as it would larger ones.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from scriptid.index.readers import parts
from scriptid.storage.store import open_store
from tests.index.readers import checked_query, restless_writer
from tests.servers import Minio

PAGES = 5_000


def failures(index: str, queries: int) -> int:
    failed, small = 0, parts.SMALL
    with restless_writer(open_store(index), PAGES) as commits:
        for number in range(queries):
            parts.SMALL = small * (number % 2)
            try:
                checked_query(index, PAGES)
            except Exception as error:
                failed += 1
                print(repr(error))
    parts.SMALL = small
    print(f"{index}: {queries - failed:,} of {queries:,} right, beside {len(commits):,} commits")
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=1_000)
    queries = parser.parse_args().queries
    with TemporaryDirectory() as folder, Minio(Path(folder)) as minio:
        os.environ.update(minio.environment)
        failed = [failures(f"{root}/index", queries) for root in (folder, minio.new_bucket())]
    raise SystemExit(any(failed))


if __name__ == "__main__":
    main()
