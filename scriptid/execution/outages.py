"""Tells one unavailable file from an outage of the whole archive, such as a lost mount."""

import os
import time
from pathlib import Path

from scriptid.archive import Archive
from scriptid.errors import FatalError, ScriptidError
from scriptid.storage import retries


class OutageMonitor:
    """Decides after a temporary failure whether to blame the file, or to wait for its storage."""

    def __init__(self, archive: Archive) -> None:
        self.url = archive.url
        self._down_since: float | None = None
        self._has_waited_in_vain = False

    @property
    def is_down(self) -> bool:
        return self._down_since is not None

    def saw_success(self) -> None:
        self._down_since = None

    def is_outage(self, is_storage_down: bool) -> bool:
        """Say whether to wait for the storage, and not count a failure against its file.

        That is so if the archive itself cannot be reached, or if the file's own server did not
        answer (`is_storage_down`). After `PATIENCE` seconds, a lost archive raises `FatalError`,
        and a lost server is no longer waited for.
        """
        archive_error = self._archive_error()
        if archive_error is None and (self._has_waited_in_vain or not is_storage_down):
            self._down_since = None
            return False
        self._down_since = self._down_since or time.monotonic()
        if time.monotonic() > self._down_since + retries.PATIENCE:
            if archive_error:
                raise FatalError(
                    f"The archive has stopped answering ({archive_error}). "
                    "When it is back, run the same command to go on."
                )
            # The archive is there, and one server that it names must not hold up the rest.
            self._has_waited_in_vain = True
        return True

    def _archive_error(self) -> str | None:
        """Return why the archive cannot be reached now, or None if it can."""
        try:
            Archive.at(self.url)
            if Path(self.url).is_dir():
                with os.scandir(self.url) as entries:
                    if not any(entries):
                        return f"{self.url} is empty. Is it still mounted?"
        except (ScriptidError, OSError) as error:
            return str(error)
        return None
