"""Reads the pages of a DjVu file from its chunks, and has DjVuLibre draw them."""

import shutil
import struct
import subprocess
from collections.abc import Iterator
from functools import cached_property, partial
from tempfile import NamedTemporaryFile
from typing import IO

from PIL import Image

from scriptid.archive.decoding import gray
from scriptid.archive.decoding.gray import reduction
from scriptid.archive.decoding.pillow import header
from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Format, Frame
from scriptid.errors import Unavailable, parsing
from scriptid.storage.blobs import Blob, LocalBlob, copy_to_temporary_file

NOT_INSTALLED = (
    "DjVu needs DjVuLibre's ddjvu, which is not installed: "
    "`apt install djvulibre-bin` or `brew install djvulibre`"
)
_MOST_SUBSAMPLING = 12  # that ddjvu takes
_QUARTER_TURNS = {5, 6}  # in the INFO chunk's flags
_LAYERS = (b"S", b"BG", b"FG", b"Djbz")  # chunks that draw, unlike text and annotations
_SECONDS = 120  # a page takes well under one


class DjVu:
    def __init__(self, blob: Blob) -> None:
        self._blob, self._stream = blob, blob.stream()
        with parsing("DjVu"):
            self._pages = list(self._find_pages(4, blob.size, outermost=True))

    def frames(self) -> list[Frame]:
        return [Frame()] * len(self._pages)

    def scan(self, index: int, position: object) -> Raster:
        with parsing("DjVu"):
            at = self._pages[index]
            name, width, height, dpi, flags = struct.unpack(">4s4xHH2x2sxB", self._read(at, 18))
            if name != b"INFO":
                raise ValueError("a page does not state its size")
        size = (height, width) if flags & 7 in _QUARTER_TURNS else (width, height)
        dpi = int.from_bytes(dpi, "little")
        return Raster(
            "DjVu",
            lambda scale: gray.from_image(self._draw(index, "pgm", scale)),
            size,
            (dpi, dpi),
            picture=partial(self._draw, index, "pnm"),
            content=partial(self._content, at),
        )

    def _content(self, at: int) -> Iterator[bytes]:
        end = at - 4 + int.from_bytes(self._read(at - 8, 4))
        while at + 8 <= end:
            name, length = struct.unpack(">4sI", self._read(at, 8))
            if name == b"INFO" or name.startswith(_LAYERS):
                yield self._read(at, min(8 + length, end - at))
            at += 8 + length + length % 2

    def _find_pages(self, at: int, end: int, outermost: bool = False) -> Iterator[int]:
        while at + 12 <= end:
            name, length, form = struct.unpack(">4sI4s", self._read(at, 12))
            if at + 8 + length > end or not name.isalnum():
                raise ValueError("a part of it is missing")
            if name == b"FORM" and form == b"DJVU":
                yield at + 12
            if outermost:
                if form == b"DJVM":
                    yield from self._find_pages(at + 12, at + 8 + length)
                return
            at += 8 + length + length % 2

    @cached_property
    def _copy(self) -> IO[bytes]:
        return copy_to_temporary_file(self._blob.chunks(), NamedTemporaryFile)

    def _read(self, at: int, length: int) -> bytes:
        self._stream.seek(at)
        return bytes(self._stream.read(length))

    def _draw(self, index: int, format: str, scale: float) -> Image.Image:
        program = shutil.which("ddjvu")
        if not program:
            raise Unavailable(NOT_INSTALLED)
        options = [f"-format={format}", f"-page={index + 1}"]
        options.append(f"-subsample={reduction(scale, _MOST_SUBSAMPLING)}")
        path = self._blob.path if isinstance(self._blob, LocalBlob) else self._copy.name
        command = [program, *options, path]
        done = subprocess.run(command, capture_output=True, timeout=_SECONDS, check=False)
        if done.returncode or not done.stdout:
            raise ValueError(done.stderr.decode(errors="replace").strip().partition("\n")[0])
        return header(done.stdout, "Ppm")


FORMAT = Format("DjVu", {"djvu", "djv"}, rb"AT&TFORM", DjVu, "a document")
