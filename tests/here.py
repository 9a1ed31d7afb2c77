"""`ocr`, `export` and `audit` with no Prefect, and with no cluster unless a scheduler is named.

As a program, this is the command line with no cluster.
"""

from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import scriptid
from scriptid.execution import open_pool
from tests.in_process import InProcessPool


@contextmanager
def working_here():
    """Have jobs do their work in this process, unless they are given a scheduler."""

    def pool(workers, scheduler, tracebacks):
        if scheduler:
            return open_pool(workers, scheduler, tracebacks)
        return nullcontext(InProcessPool(tracebacks))

    with patch("scriptid.jobs.run.open_pool", pool):
        yield


def _here(name):
    """Return the public function of that name, made to work in this process."""

    def call(*places, **options):
        with working_here():
            return getattr(scriptid, name)(*places, prefect=False, **options)

    return call


ocr = _here("ocr")
export = _here("export")
audit = _here("audit")


def files_in(out):
    """Return the files in an output folder by their paths, without scriptid's own records."""
    found = {file.relative_to(out).as_posix(): file for file in out.rglob("*") if file.is_file()}
    return {name: found[name] for name in sorted(found) if not name.startswith(".scriptid%/")}


if __name__ == "__main__":
    from scriptid.cli import main

    with working_here():
        main()
