"""Follows a file's steps through its containers, and keeps the latest of them open."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from typing import Any

from scriptid import limits
from scriptid.archive.containers.tar import Tar
from scriptid.archive.containers.zip import Zip
from scriptid.archive.kinds import kind_of
from scriptid.archive.references import Archive, File
from scriptid.storage.blobs import Blob, blob_at
from scriptid.storage.names import suffix_of

KEPT = limits.NESTING + 1  # a PDF, and the containers that it lies in


class Opener:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self._kept: OrderedDict[object, Callable[[], Any]] = OrderedDict()
        self._lock = threading.Lock()

    def blob(self, file: File) -> Blob:
        if file.failure:
            raise file.failure
        return self._follow(file.steps, file.stored)

    def members(self, file: File, blob: Blob | None = None) -> list[File]:
        """List a ZIP or TAR, which is told by its content."""
        limits.check(len(file.steps), limits.NESTING, "containers inside each other")
        blob = blob or self.blob(file)
        kind = kind_of(blob.head()) or suffix_of(file.path)
        container = Zip if kind in {"zip", "cbz"} else Tar
        key = container, file.steps, file.stored
        members: list[File] = self.kept(key, lambda: container(blob)).files(file)
        return members

    def kept(self, key: object, make: Callable[[], Any]) -> Any:
        """Return what `make` made for this key lately, or call it, in one thread only."""
        with self._lock:
            self._kept[key] = made = self._kept.pop(key, None) or _once(make)
            if len(self._kept) > KEPT:
                self._kept.popitem(last=False)
        return made()

    def _follow(self, steps: tuple[Any, ...], stored: tuple[int, str]) -> Blob:
        outer, last = steps[:-1], steps[-1]
        if not outer:
            return blob_at(self.archive.url_of(last), self.archive.rate, stored[0])
        kind = Zip if isinstance(last, str) else Tar
        container = self.kept((kind, outer, stored), lambda: kind(self._follow(outer, stored)))
        blob: Blob = container.open(last)
        return blob


def _once(make: Callable[[], Any]) -> Callable[[], Any]:
    lock, result = threading.Lock(), cache(make)

    def made() -> Any:
        with lock:
            return result()

    return made
