"""An index whose shards a writer replaces without a pause, and queries that can tell."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle

import pyarrow as pa

import scriptid
from scriptid.index.manifest import create
from scriptid.index.schema import PAGES, to_parquet
from scriptid.index.shards import file_name

SHARDS, SCRIPTS = 2, ("Latn", "Deva", "Grek")


def version(shard, script, pages):
    """Each version has its own length and offsets, and says in every row which one it is."""
    noise, width = random.Random(script), SCRIPTS.index(script) + 1
    rows = [
        {"document": str(shard), "page": page, "script": script, "width": width}
        | {"page_id": noise.randbytes(8 * width).hex()}
        for page in range(pages)
    ]
    return to_parquet(pa.Table.from_pylist(rows, PAGES))


@contextmanager
def restless_writer(store, pages):
    """Yield a list that grows by one with each commit."""
    create(store)
    files = [(file_name("pages", n), version(n, s, pages)) for s in SCRIPTS for n in range(SHARDS)]
    commits, stopped = [], threading.Event()

    def write():
        for name, data in cycle(files):
            if stopped.is_set():
                return
            store.write(name, data)
            commits.append(name)

    for name, data in files[-SHARDS:]:
        store.write(name, data)
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            yield commits
        finally:
            stopped.set()
        writing.result()


def checked_query(index, pages):
    """Return the script of each shard, having checked that all its rows are of one version."""
    statement = """
        SELECT document, script, width, length(page_id) // 16 AS id_length, count(*) AS pages
        FROM pages GROUP BY ALL ORDER BY document
    """
    with scriptid.stream_sql(index, statement) as batches:
        rows = batches.read_all().to_pylist()
    assert [(row["document"], row["pages"]) for row in rows] == [
        (str(shard), pages) for shard in range(SHARDS)
    ]
    assert all(r["width"] == r["id_length"] == SCRIPTS.index(r["script"]) + 1 for r in rows)
    return tuple(row["script"] for row in rows)
