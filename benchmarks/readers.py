"""Queries beside a writer that never pauses, on a disk and on MinIO: python -m benchmarks.readers

Every query must succeed, and find each shard whole and in one version. On MinIO, every other
query reads the files in parts, as it would larger ones.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from scriptid.index.readers import parts
from scriptid.storage.store import open_store
from tests.index.readers import checked_query, restless_writer
from tests.servers import Minio

PAGES = 5_000


def count_wrong_queries(index: str, queries: int) -> int:
    """Query an index while it is rewritten again and again. Print and count those that fail."""
    failed = 0
    with restless_writer(open_store(index), PAGES) as commits:
        for number in range(queries):
            largest_read_whole = parts.SMALL if number % 2 else 0
            try:
                with patch.object(parts, "SMALL", largest_read_whole):
                    checked_query(index, PAGES)
            except Exception as error:
                failed += 1
                print(repr(error))
    print(f"{index}: {queries - failed:,} of {queries:,} right, beside {len(commits):,} commits")
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=1_000)
    queries = parser.parse_args().queries
    with TemporaryDirectory() as folder, Minio(Path(folder)) as minio:
        os.environ.update(minio.environment)
        places = [folder, minio.new_bucket()]
        failed = [count_wrong_queries(f"{place}/index", queries) for place in places]
    raise SystemExit(any(failed))


if __name__ == "__main__":
    main()
