"""Reads the pages of a DjVu file from its chunks, and has DjVuLibre draw them.

The chunks are read here so that sizes and digests need only ranges of the file. DjVuLibre needs all
of it on a disk, and may not be installed.

A chunk is a name of four letters, a length, and that much data, padded to an even length. The data
of a FORM chunk is a type and further chunks: DJVU for a page, and DJVM for a bundle of pages.
"""

import shutil
import struct
import subprocess
from collections.abc import Iterator
from functools import cached_property, partial
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

from PIL import Image

from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Format, Frame
from scriptid.errors import Unavailable, parsing
from scriptid.storage.blobs import Blob, LocalBlob, copy_to_temporary_file

NOT_INSTALLED = (
    "DjVu needs DjVuLibre's ddjvu, which is not installed: "
    "`apt install djvulibre-bin` or `brew install djvulibre`"
)
_MAGIC = b"AT&T"
_CHUNK_HEADER = struct.Struct(">4sI")  # name and length
_FORM_HEADER = struct.Struct(">4sI4s")  # name, length and type
_INFO_CHUNK = struct.Struct(">4s4xHH2x2sxB")  # name, width, height, resolution and flags
_ROTATION_MASK = 0b111  # of those flags
_QUARTER_TURNS = {5, 6}
_LAYERS = (b"S", b"BG", b"FG", b"Djbz")  # how the names begin of chunks that draw something
_MOST_SUBSAMPLING = 12  # that ddjvu takes
_TIMEOUT = 120  # seconds; a page takes well under one


class _Form(NamedTuple):
    """A FORM chunk's type, and where the chunks inside it start and end."""

    type: bytes
    start: int
    end: int


class DjVu:
    """An open DjVu file."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._stream = blob.stream()
        with parsing("DjVu"):
            self._pages = self._find_pages()

    def frames(self) -> list[Frame]:
        return [Frame()] * len(self._pages)

    def scan(self, index: int, position: object) -> Raster:
        with parsing("DjVu"):
            page = self._pages[index]
            name, width, height, resolution, flags = self._unpack(_INFO_CHUNK, page.start)
            if name != b"INFO":
                raise ValueError("a page does not state its size")
        is_sideways = (flags & _ROTATION_MASK) in _QUARTER_TURNS
        dpi = int.from_bytes(resolution, "little")
        return Raster(
            "DjVu",
            lambda scale: gray.from_image(self._draw(index, "pgm", scale)),
            (height, width) if is_sideways else (width, height),
            dpi=(dpi, dpi),
            decode_colour=partial(self._draw, index, "pnm"),
            digest_parts=partial(self._drawn_chunks, page),
        )

    def _find_pages(self) -> list[_Form]:
        outermost = next(self._forms(len(_MAGIC), self._blob.size), None)
        if outermost is None:
            return []
        is_bundle = outermost.type == b"DJVM"
        forms = self._forms(outermost.start, outermost.end) if is_bundle else [outermost]
        return [form for form in forms if form.type == b"DJVU"]

    def _forms(self, offset: int, end: int) -> Iterator[_Form]:
        """Yield the FORM chunks among those that follow each other from `offset` to `end`."""
        while offset + _FORM_HEADER.size <= end:
            name, length, form_type = self._unpack(_FORM_HEADER, offset)
            chunk_end = offset + _CHUNK_HEADER.size + length
            if chunk_end > end or not name.isalnum():
                raise ValueError("a part of it is missing")
            if name == b"FORM":
                yield _Form(form_type, offset + _FORM_HEADER.size, chunk_end)
            offset = chunk_end + length % 2

    def _drawn_chunks(self, page: _Form) -> Iterator[bytes]:
        """Yield the chunks that decide how a page looks. Its text and annotations do not."""
        offset = page.start
        while offset + _CHUNK_HEADER.size <= page.end:
            name, length = self._unpack(_CHUNK_HEADER, offset)
            chunk_end = offset + _CHUNK_HEADER.size + length
            if name == b"INFO" or name.startswith(_LAYERS):
                yield self._read(offset, min(chunk_end, page.end) - offset)
            offset = chunk_end + length % 2

    def _unpack(self, layout: struct.Struct, offset: int) -> tuple:
        return layout.unpack(self._read(offset, layout.size))

    def _read(self, offset: int, length: int) -> bytes:
        self._stream.seek(offset)
        return bytes(self._stream.read(length))

    @cached_property
    def _local_copy(self) -> IO[bytes]:
        return copy_to_temporary_file(self._blob.chunks(), NamedTemporaryFile)

    def _draw(self, index: int, output_format: str, scale: float) -> Image.Image:
        """Run ddjvu on one page. The format is "pgm" for gray, or "pnm" for the page's colours."""
        program = shutil.which("ddjvu")
        if not program:
            raise Unavailable(NOT_INSTALLED)
        command = [
            program,
            f"-format={output_format}",
            f"-page={index + 1}",
            f"-subsample={gray.divisor_for(scale, _MOST_SUBSAMPLING)}",
            self._blob.path if isinstance(self._blob, LocalBlob) else self._local_copy.name,
        ]
        result = subprocess.run(command, capture_output=True, timeout=_TIMEOUT, check=False)
        if result.returncode or not result.stdout:
            message = result.stderr.decode(errors="replace").strip()
            raise ValueError(message.partition("\n")[0])
        return pillow.open_image(result.stdout, "Ppm")


FORMAT = Format(
    name="DjVu", suffixes={"djvu", "djv"}, signature=_MAGIC + b"FORM", open=DjVu, holds="a document"
)
