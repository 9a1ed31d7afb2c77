"""Opens a file in the format that its first bytes show."""

from typing import Any

from scriptid.archive.decoding.raster import Raster
from scriptid.archive.kinds import format_of, refusal
from scriptid.errors import UnreadablePage, parsing
from scriptid.storage.blobs import Blob


class OpenFile:
    def __init__(self, blob: Blob) -> None:
        if not (found := format_of(blob)):
            raise refusal(blob, "not an image in a known format")
        self.blob, self._name = blob, found.name
        with parsing(self._name):
            self._file = found.open(blob)

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        with parsing(self._name):
            return self._file.scan(index, position)

    def only_scan(self) -> Raster:
        with parsing(self._name):
            frames = list(self._file.frames())
        if frames and frames[-1].error:
            raise UnreadablePage(frames[-1].error)
        if len(frames) != 1:
            cause = f"holds {len(frames)} pages where one was expected: index it on its own"
            raise UnreadablePage(cause)
        return self.scan(0, frames[0].position)


def open_page(blob: Blob) -> Raster:
    return OpenFile(blob).only_scan()
