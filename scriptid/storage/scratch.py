"""Temporary folders, which may hold pages, and so must not outlive a process that is killed.

A small shell waits beside each folder, and deletes it as soon as its owner has died. If that is
killed too, as by a power cut or the end of a Slurm job, the next process that wants one does it.
"""

import logging
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

logger = logging.getLogger(__name__)

PREFIX = "scriptid-"
_LOCK, _LOCKED = ".lock", ".locked"  # the second is made once the first is held


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a folder that is deleted afterwards, and that only this account can enter."""
    _sweep(tempfile.gettempdir())
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder,
        _deleted_on_death(folder),
        FileLock(Path(folder, _LOCK), thread_local=False),
    ):
        Path(folder, _LOCKED).touch()
        (own := Path(folder, "files")).mkdir()
        yield own


@contextmanager
def _deleted_on_death(folder: str) -> Iterator[None]:
    # `read` returns when the pipe closes. Its own session spares it a signal to the whole group.
    command = ["/bin/sh", "-c", 'read line; command -p rm -rf -- "$1"', "scriptid-cleaner", folder]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as cleaner:
        try:
            yield
        finally:
            cleaner.kill()


@cache
def _sweep(parent: str) -> None:
    """A lock ends with its process. Other users' folders cannot be entered."""
    with suppress(OSError):
        for marker in [*Path(parent).glob(f"{PREFIX}*/{_LOCKED}")]:
            with suppress(OSError), FileLock(marker.with_name(_LOCK), timeout=0):
                logger.info("Deleting %s, which a dead process left", marker.parent)
                shutil.rmtree(marker.parent)
