"""Tells a file that is away from a whole archive that is, as when a mount or a server is lost."""

import os
import time
from pathlib import Path

from scriptid.archive import Archive
from scriptid.errors import FatalError, ScriptidError
from scriptid.storage import retries


class OutageMonitor:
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
        """Say whether to wait instead of blaming a file. Raises once the wait is too long."""
        loss = self._loss()
        if loss is None and (self._has_waited_in_vain or not is_storage_down):
            self._down_since = None
            return False
        self._down_since = self._down_since or time.monotonic()
        if time.monotonic() > self._down_since + retries.PATIENCE:
            if loss:
                raise FatalError(
                    f"The archive has stopped answering ({loss}). "
                    "When it is back, run the same command to go on."
                )
            # The archive is there, and one server that it names must not hold up the rest.
            self._has_waited_in_vain = True
        return True

    def _loss(self) -> str | None:
        try:
            Archive.at(self.url)
            if Path(self.url).is_dir():
                with os.scandir(self.url) as entries:
                    if not any(entries):
                        return f"{self.url} is empty. Is it still mounted?"
        except (ScriptidError, OSError) as error:
            return str(error)
        return None
