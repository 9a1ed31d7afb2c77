"""Temporary folders that do not pile up, even if their processes are killed."""

import logging
import shutil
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
    """Yield a folder that is deleted afterwards, or else by the next process that wants one."""
    _sweep(tempfile.gettempdir())
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, _LOCK), thread_local=False),
    ):
        Path(folder, _LOCKED).touch()
        (own := Path(folder, "files")).mkdir()
        yield own


@cache
def _sweep(parent: str) -> None:
    """A lock ends with its process. Other users' folders cannot be entered."""
    with suppress(OSError):
        for marker in [*Path(parent).glob(f"{PREFIX}*/{_LOCKED}")]:
            with suppress(OSError), FileLock(marker.with_name(_LOCK), timeout=0):
                logger.info("Deleting %s, which a dead process left", marker.parent)
                shutil.rmtree(marker.parent)
