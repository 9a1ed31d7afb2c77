"""Opens a file in the format that its first bytes show."""

from typing import Any

from scriptid.archive.decoding.raster import Raster
from scriptid.archive.kinds import format_by_content, unknown_format_error
from scriptid.errors import UnreadablePage, parsing
from scriptid.storage.blobs import Blob


class OpenFile:
    """A file of any known format. Whatever its decoder raises becomes one of our errors."""

    def __init__(self, blob: Blob) -> None:
        format = format_by_content(blob)
        if not format:
            raise unknown_format_error(blob, "not an image in a known format")
        self.blob = blob
        self._format_name = format.name
        with parsing(self._format_name):
            self._file = format.open(blob)

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        """Open a page by its index from 0 and its `Frame.position`."""
        with parsing(self._format_name):
            return self._file.scan(index, position)

    def only_scan(self) -> Raster:
        """Open the file's one page. Raise if it has more, so that none is lost in silence."""
        with parsing(self._format_name):
            frames = list(self._file.frames())
        if frames and frames[-1].error:
            raise UnreadablePage(frames[-1].error)
        if len(frames) != 1:
            cause = f"holds {len(frames)} pages where one was expected: index it on its own"
            raise UnreadablePage(cause)
        return self.scan(0, frames[0].position)


def open_page(blob: Blob) -> Raster:
    """Open a file that is one page."""
    return OpenFile(blob).only_scan()
