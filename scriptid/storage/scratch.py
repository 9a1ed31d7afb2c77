"""Temporary folders, which may hold pages, and so must not outlive a process that is killed.

Each folder has a small shell process that deletes it as soon as its owner has died. If the shell is
killed too, as by a power cut or the end of a Slurm job, the next process that asks for a scratch
folder deletes the abandoned one.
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
_LOCK = ".lock"  # held by the folder's owner for as long as it lives
_LOCKED = ".locked"  # made once the lock is held, so that a brand-new folder never looks abandoned


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a folder that is deleted afterwards, and that only this account can enter."""
    _delete_abandoned_folders(tempfile.gettempdir())
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder,
        _deleted_on_death(folder),
        FileLock(Path(folder, _LOCK), thread_local=False),
    ):
        Path(folder, _LOCKED).touch()
        files = Path(folder, "files")
        files.mkdir()
        yield files


@contextmanager
def _deleted_on_death(folder: str) -> Iterator[None]:
    """Have a shell delete the folder if this process dies inside the block."""
    # The shell's `read` returns when this process's end of the pipe closes. In a session of its
    # own, the shell survives a signal that is sent to our whole process group.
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
def _delete_abandoned_folders(parent: str) -> None:
    """Delete the scratch folders in `parent` whose lock is free. This runs once in a process.

    A lock is released when its process dies. Other users' folders cannot be entered, and stay.
    """
    with suppress(OSError):
        for marker in list(Path(parent).glob(f"{PREFIX}*/{_LOCKED}")):
            with suppress(OSError), FileLock(marker.with_name(_LOCK), timeout=0):
                logger.info("Deleting %s, which a dead process left", marker.parent)
                shutil.rmtree(marker.parent)
