"""Running the real command, and looking at an index as an outsider does. Benchmarks use it too."""

import os
import subprocess
import sys
import tempfile
import uuid
from contextlib import nullcontext, suppress
from pathlib import Path
from unittest.mock import patch

import fsspec
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

import scriptid
from tests import standin
from tests.in_process import InProcessPool
from tests.servers import wait_for

ROOT = Path(__file__).parents[1]


class Command:
    """A running `scriptid` command. Leaving its `with` block kills all that it has started.

    It has a process group of its own, and a mark in its environment that its descendants inherit.
    It uses the stand-in model if this process does.
    """

    def __init__(self, *arguments, constants=(), **environment):
        """`constants` overrides some in the driver, as in {"index.shards.SHARD_PAGES": 10}."""
        # A suite that was started in the background has inherited the ignoring of Ctrl-C.
        code = ["import signal", "signal.signal(signal.SIGINT, signal.default_int_handler)"]
        for name, value in dict(constants).items():
            code += [f"import scriptid.{name.rpartition('.')[0]}", f"scriptid.{name} = {value!r}"]
        if standin.is_installed():
            code += ["import tests.standin", "tests.standin.install()"]
        code += ["from scriptid.cli import main", "main()"]
        self.mark = uuid.uuid4().hex
        self._streams = [tempfile.TemporaryFile("w+") for _ in range(2)]  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-c", "; ".join(code), *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": str(ROOT), "RUN_MARK": self.mark} | environment,
            stdout=self._streams[0],
            stderr=self._streams[1],
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        for stream in self._streams:
            stream.close()

    def wait(self, seconds=300):
        """Return the exit status, and keep what was printed in `out` and `err`."""
        status = self.process.wait(seconds)
        for stream in self._streams:
            stream.seek(0)
        self.out, self.err = (stream.read() for stream in self._streams)
        return status

    def is_running(self):
        return self.process.poll() is None

    def processes(self):
        """Return its living processes, including any whose parent has died."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("RUN_MARK") == self.mark:
                    found.append(process)
        return found

    def workers(self):
        """Return the processes in which its workers analyse pages."""
        found = []
        with suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children(recursive=True):
                if "scriptid.execution.child" in " ".join(child.cmdline()):
                    found.append(child)
        return found

    def wait_for_pages(self, index, more_than=0):
        """Wait until the index has more than so many pages, or the command has ended."""
        wait_for(lambda: count_pages(index) > more_than or not self.is_running())


def run_here(archive, index, **options):
    """`index_archive` with no cluster."""

    def open_pool(_workers, _scheduler, tracebacks):
        return nullcontext(InProcessPool(tracebacks))

    with patch("scriptid.jobs.run.open_pool", open_pool):
        return scriptid.index_archive(archive, index, prefect=False, **options)


def read_table(index, name):
    """Read every file in a public folder, as a bare glob does."""
    fs, root = fsspec.url_to_fs(str(index), use_listings_cache=False)
    # s3fs gives the folder itself if its first file appears in the middle of a search.
    found = fs.find(f"{root}/{name}", detail=True)
    paths = [path for path, info in found.items() if info["type"] == "file"]
    assert all(path.endswith(".parquet") for path in paths), paths
    tables = [pq.read_table(pa.BufferReader(fs.cat_file(path))) for path in paths]
    return pa.concat_tables(tables).to_pylist() if tables else []


def count_pages(index):
    return len(read_table(index, "pages"))


def contents(index):
    """Return an index's pages and regions by key, having checked that none is there twice."""
    pages = read_table(index, "pages")
    regions = read_table(index, "regions")
    by_id = {row["page_id"]: row for row in pages}
    by_place = {(row["page_id"], row["level"], row["order"]): row for row in regions}
    assert len(by_id) == len(pages)
    assert len(by_place) == len(regions)
    return by_id, by_place


def by_source(index, column="script"):
    """Return one column of an index's pages, by each page's source."""
    return {row["source"]: row[column] for row in contents(index)[0].values()}


def counts(summary):
    """Return a run's numbers of analysed, unchanged and removed pages."""
    return summary.pages_processed, summary.pages_unchanged, summary.pages_removed
