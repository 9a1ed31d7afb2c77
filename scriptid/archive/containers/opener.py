"""Opens a file through the containers that it lies in, and keeps the latest of those open."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

from scriptid import limits
from scriptid.archive.containers.tar import Tar
from scriptid.archive.containers.zip import Zip
from scriptid.archive.kinds import kind_of
from scriptid.archive.references import Archive, File
from scriptid.storage.blobs import Blob, blob_at
from scriptid.storage.names import suffix_of

T = TypeVar("T")

CACHE_SIZE = limits.NESTING + 1  # a PDF, and the containers that it lies in


class Opener:
    """Gives access to the bytes of an archive's files. Several threads may share one."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self._slot_for = lru_cache(CACHE_SIZE)(lambda _key: _Slot())
        self._lock = threading.Lock()

    def blob(self, file: File) -> Blob:
        """Open a file, or raise the error that the listing found for it."""
        if file.failure:
            raise file.failure
        return self._follow(file.steps, file.stored)

    def members(self, file: File, blob: Blob | None = None) -> list[File]:
        """List the files in a ZIP or a TAR. Pass its `blob` if that is open already."""
        limits.check(len(file.steps), limits.NESTING, "containers inside each other")
        blob = blob or self.blob(file)
        kind = kind_of(blob.head()) or suffix_of(file.path)
        reader = Zip if kind in {"zip", "cbz"} else Tar
        container = self.cached((reader, file.steps, file.stored), lambda: reader(blob))
        return container.files(file)

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what `make` returned for this key, if that is among the latest, or else call it.

        Threads that want the same key wait for one call. Those that want another do not wait.
        """
        with self._lock:
            slot = self._slot_for(key)
        with slot.lock:
            if slot.value is None:
                slot.value = make()
            return slot.value

    def _follow(self, steps: tuple[Any, ...], stored: tuple[int, str]) -> Blob:
        """Open the file at the end of `File.steps`.

        `stored` is the size and version of the outermost file. It is part of the cache's keys, so
        that a container which has changed is opened again.
        """
        outer_steps, last_step = steps[:-1], steps[-1]
        if not outer_steps:
            size, _ = stored
            return blob_at(self.archive.url_of(last_step), self.archive.rate, size)
        reader = Zip if isinstance(last_step, str) else Tar  # a step into a TAR is a pair
        container: Any = self.cached(
            (reader, outer_steps, stored), lambda: reader(self._follow(outer_steps, stored))
        )
        return container.open(last_step)


class _Slot:
    """A place in the cache, which is filled under its own lock."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.value: Any = None
