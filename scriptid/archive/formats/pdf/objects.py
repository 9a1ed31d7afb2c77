"""Reads a page's objects with pikepdf, for what PDFium does not tell: masks, and a digest."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any
from urllib.parse import unquote_to_bytes

import pikepdf
from pikepdf import Array, Dictionary, Stream

from scriptid.archive.decoding.digests import content_digest
from scriptid.archive.formats.pdf.file import Size, Unparsed
from scriptid.errors import ScriptidError
from scriptid.storage.blobs import Blob

_NAME = re.compile(rb"/([^\s/\[\]()<>{}%]+)")
_DRAWN = re.compile(_NAME.pattern + rb"\s+Do\b")
_RESOURCES = ("/XObject", "/Font", "/Pattern", "/Shading", "/ColorSpace", "/ExtGState")
# Saving a file may change these, and none of them changes what is drawn.
_UNSEEN = set(
    """/DL /LastModified /Length /Metadata /Name /Parent /PieceInfo /ProcSet /StructParent
    /StructParents /ToUnicode /Type""".split()
)
_DEEPEST = 64  # of forms in forms, and of the page tree


class Objects:
    def __init__(self, blob: Blob) -> None:
        self._blob, self._lock = _Watched(blob), threading.Lock()
        self._pdf: pikepdf.Pdf | None = None
        self._digests: dict[tuple[int, int], str] = {}  # pages share their fonts

    def masks(self, index: int) -> dict[Size, Size]:
        """Return the size of each masked image on a page, with that of its mask."""
        with self._page(index) as (page, resources):
            return {
                (int(image.Width), int(image.Height)): (int(mask.Width), int(mask.Height))
                for image in _images(_commands(page), resources)
                for mask in (image.get("/SMask"), image.get("/Mask"))
                if isinstance(mask, Stream)
            }

    def content(self, index: int, only_images: list[Size]) -> list[object]:
        """Return what a page draws. If that is just these images, its text layer is left out."""
        with self._page(index) as (page, resources):
            images = _sole_image(resources, only_images)
            if only_images and not images:
                images = list(_images(_commands(page), resources))
            if images and len(images) == len(only_images):
                parts: list[object] = [self._digest(image) for image in images]
            else:
                parts = self._drawing(_commands(page), resources)
            for note in page.get("/Annots", ()):
                if isinstance(note, Dictionary) and note.get("/Subtype") != "/Link":
                    parts += (self._value(note.get(key)) for key in ("/Rect", "/AP"))
            return parts

    @contextmanager
    def _page(self, index: int) -> Iterator[tuple[Any, Any]]:
        with self._lock:
            try:
                if self._pdf is None:
                    self._pdf = pikepdf.open(self._blob.stream(), inherit_page_attributes=False)
                yield _find_page(self._pdf.Root.Pages, index)
            except MemoryError:
                raise
            except Exception as error:  # an object of the wrong type can raise anything
                self._digests.clear()
                raise Unparsed from error
            finally:
                if failure := self._blob.error:  # qpdf carries on without the bytes
                    self._blob.error, self._pdf, self._digests = None, None, {}
                    raise failure

    def _drawing(self, commands: bytes, resources: Any) -> list[object]:
        """Pages may share one dictionary of resources, so only those that are named count."""
        names = sorted(map(_name, set(_NAME.findall(commands))))
        kinds = [resources[kind] for kind in _RESOURCES if kind in resources]
        used = (self._value(kind[name]) for kind in kinds for name in names if name in kind)
        return [b" ".join(commands.split()), *used]

    def _value(self, value: Any) -> object:
        if isinstance(value, Stream | Dictionary):
            return self._digest(value)
        if isinstance(value, Array):
            return [self._value(each) for each in value]
        if isinstance(value, pikepdf.Object):
            return value.unparse(resolved=True)
        return round(float(value), 3) if isinstance(value, int | float | Decimal) else None

    def _digest(self, item: Any) -> str:
        if item.objgen in self._digests:
            return self._digests[item.objgen]
        if item.is_indirect:
            self._digests[item.objgen] = "within itself"
        unseen, kind = _UNSEEN, item.get("/Subtype")
        parts: list[object] = []
        if isinstance(item, Stream) and kind == "/Image":
            parts = [item.read_raw_bytes()]
        elif isinstance(item, Stream):  # a file that is saved again may be compressed anew
            unseen, data = unseen | {"/Filter", "/DecodeParms", "/Resources"}, item.read_bytes()
            parts = self._drawing(data, item.Resources) if "/Resources" in item else [data]
        parts += ((key, self._value(item[key])) for key in sorted(item.keys() - unseen))
        digest = content_digest(parts)
        if item.is_indirect:
            self._digests[item.objgen] = digest
        return digest


def _find_page(node: Any, index: int) -> tuple[Any, Any]:
    """Return a page and its resources. `Pdf.pages` would fetch every page of a remote file."""
    resources = Dictionary()
    for _ in range(_DEEPEST):
        resources = node.get("/Resources", resources)
        if "/Kids" not in node:
            return node, resources
        if len(node.Kids) == node.get("/Count") and "/Kids" not in node.Kids[index]:
            node, index = node.Kids[index], 0
            continue
        for node in node.Kids:  # noqa: B020
            if index < (count := int(node.Count) if "/Kids" in node else 1):
                break
            index -= count
    raise ValueError("the page tree has no end")


def _commands(page: Any) -> bytes:
    streams = page.get("/Contents", Array())
    return b" ".join(s.read_bytes() for s in (streams if isinstance(streams, Array) else [streams]))


def _sole_image(resources: Any, sizes: list[Size]) -> list[Any]:
    """Find a scan without unpacking its page's commands, which a text layer makes long."""
    drawn = resources.get("/XObject", {}) if len(sizes) == 1 else {}
    only = [drawn[name] for name in drawn.keys()] if len(drawn) == 1 else []  # noqa: SIM118
    return only if [(each.get("/Width"), each.get("/Height")) for each in only] == sizes else []


def _images(commands: bytes, resources: Any, outer: tuple[object, ...] = ()) -> Iterator[Any]:
    for name in map(_name, _DRAWN.findall(commands)):
        drawn = resources.get("/XObject", {}).get(name)
        if isinstance(drawn, Stream) and drawn.get("/Subtype") == "/Image":
            yield drawn
        elif isinstance(drawn, Stream) and drawn.objgen not in outer and len(outer) < _DEEPEST:
            inner = drawn.get("/Resources", resources)
            yield from _images(drawn.read_bytes(), inner, (*outer, drawn.objgen))


def _name(written: bytes) -> str:
    return "/" + unquote_to_bytes(written.replace(b"#", b"%")).decode(errors="replace")


class _Watched(Blob):
    def __init__(self, blob: Blob) -> None:
        super().__init__(blob.size)
        self._blob = blob
        self.error: ScriptidError | None = None

    def fetch(self, start: int, end: int) -> bytes:
        try:
            return self._blob.fetch(start, end)
        except ScriptidError as error:
            self.error = error
            raise
