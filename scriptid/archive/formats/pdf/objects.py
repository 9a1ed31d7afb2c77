"""Reads a page's objects with pikepdf, for what PDFium does not tell: its masks, and its digest.

Indexes store the digests, so the values that go into them must keep their order and their types.
"""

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
from scriptid.archive.formats.pdf.file import Size, UnparsedPage
from scriptid.errors import ScriptidError
from scriptid.storage.blobs import Blob

_NAME = re.compile(rb"/([^\s/\[\]()<>{}%]+)")
_DRAWN_NAME = re.compile(_NAME.pattern + rb"\s+Do\b")  # of an image or a form that is painted
_RESOURCE_KINDS = ("/XObject", "/Font", "/Pattern", "/Shading", "/ColorSpace", "/ExtGState")
# Saving a file may change these, and none of them changes what is drawn.
_IGNORED_KEYS = set(
    """/DL /LastModified /Length /Metadata /Name /Parent /PieceInfo /ProcSet /StructParent
    /StructParents /ToUnicode /Type""".split()
)
# Saving may also compress a stream anew. Of its resources, only those that it names count.
_IGNORED_STREAM_KEYS = _IGNORED_KEYS | {"/Filter", "/DecodeParms", "/Resources"}
_CYCLE = "within itself"  # stands for the digest of an object that refers back to itself
_DEEPEST = 64  # nesting of forms in forms, and of the page tree


class PdfObjects:
    """A PDF as pikepdf sees it. A page that it cannot read raises `UnparsedPage`."""

    def __init__(self, blob: Blob) -> None:
        self._blob = _ErrorKeepingBlob(blob)
        self._lock = threading.Lock()
        self._pdf: pikepdf.Pdf | None = None
        self._digests: dict[tuple[int, int], str] = {}  # by object number, as pages share fonts

    def mask_sizes(self, index: int) -> dict[Size, Size]:
        """Map the size of each masked image on a page to the size of its mask."""
        with self._page(index) as (page, resources):
            return {
                (int(image.Width), int(image.Height)): (int(mask.Width), int(mask.Height))
                for image in _drawn_images(_commands(page), resources)
                for mask in (image.get("/SMask"), image.get("/Mask"))
                if isinstance(mask, Stream)
            }

    def digest_parts(self, index: int, scan_sizes: list[Size]) -> list[object]:
        """Return values that stand for what a page draws, with its annotations other than links.

        If the page shows only images, `scan_sizes` has their sizes. Those images alone then count,
        so that adding a layer of recognised text does not change the digest.
        """
        with self._page(index) as (page, resources):
            parts: list[object]
            if images := _scanned_images(page, resources, scan_sizes):
                parts = [self._digest(image) for image in images]
            else:
                parts = self._commands_and_resources(_commands(page), resources)
            for annotation in page.get("/Annots", ()):
                if isinstance(annotation, Dictionary) and annotation.get("/Subtype") != "/Link":
                    parts += (self._plain_value(annotation.get(key)) for key in ("/Rect", "/AP"))
            return parts

    @contextmanager
    def _page(self, index: int) -> Iterator[tuple[Any, Any]]:
        """Yield a page and its resources, and keep other threads out meanwhile.

        If storage failed, that error is raised in place of any other outcome, since pikepdf carries
        on without the missing bytes.
        """
        with self._lock:
            try:
                if self._pdf is None:
                    self._pdf = pikepdf.open(self._blob.stream(), inherit_page_attributes=False)
                yield _find_page(self._pdf.Root.Pages, index)
            except MemoryError:
                raise
            except Exception as error:  # an object of the wrong type can raise anything
                self._digests.clear()
                raise UnparsedPage from error
            finally:
                if storage_error := self._blob.error:
                    self._blob.error = None
                    self._pdf = None
                    self._digests.clear()
                    raise storage_error

    def _commands_and_resources(self, commands: bytes, resources: Any) -> list[object]:
        """Return drawing commands with their spacing evened out, and each resource that they name.

        Pages may share one dictionary of resources, so those that are not named must not count.
        """
        names = sorted(_decode_name(name) for name in set(_NAME.findall(commands)))
        dictionaries = [resources[kind] for kind in _RESOURCE_KINDS if kind in resources]
        used = [
            self._plain_value(dictionary[name])
            for dictionary in dictionaries
            for name in names
            if name in dictionary
        ]
        return [b" ".join(commands.split()), *used]

    def _plain_value(self, value: Any) -> object:
        """Return a Python value that stands for a PDF value, whatever its object number."""
        if isinstance(value, Stream | Dictionary):
            return self._digest(value)
        if isinstance(value, Array):
            return [self._plain_value(each) for each in value]
        if isinstance(value, pikepdf.Object):
            return value.unparse(resolved=True)
        if isinstance(value, int | float | Decimal):
            return round(float(value), 3)
        return None

    def _digest(self, item: Any) -> str:
        """Return the digest of a dictionary or a stream, and of all that it refers to."""
        if item.objgen in self._digests:
            return self._digests[item.objgen]
        if item.is_indirect:
            self._digests[item.objgen] = _CYCLE
        ignored = _IGNORED_KEYS
        parts: list[object] = []
        if isinstance(item, Stream) and item.get("/Subtype") == "/Image":
            parts = [item.read_raw_bytes()]
        elif isinstance(item, Stream):
            ignored = _IGNORED_STREAM_KEYS
            data = item.read_bytes()
            is_drawing = "/Resources" in item
            parts = self._commands_and_resources(data, item.Resources) if is_drawing else [data]
        parts += ((key, self._plain_value(item[key])) for key in sorted(item.keys() - ignored))
        digest = content_digest(parts)
        if item.is_indirect:
            self._digests[item.objgen] = digest
        return digest


def _find_page(node: Any, index: int) -> tuple[Any, Any]:
    """Go down the page tree, and return a page with its own or inherited resources.

    pikepdf's `Pdf.pages` would fetch every page of a remote file.
    """
    resources = Dictionary()
    for _ in range(_DEEPEST):
        resources = node.get("/Resources", resources)
        if "/Kids" not in node:
            return node, resources
        node, index = _child_holding(node, index)
    raise ValueError("the page tree has no end")


def _child_holding(node: Any, index: int) -> tuple[Any, int]:
    """Return the child of a page tree's node that holds a page, and the page's index in that."""
    is_flat = len(node.Kids) == node.get("/Count")
    if is_flat and "/Kids" not in node.Kids[index]:
        return node.Kids[index], 0
    child = node
    for child in node.Kids:
        pages = int(child.Count) if "/Kids" in child else 1
        if index < pages:
            break
        index -= pages
    return child, index


def _commands(page: Any) -> bytes:
    """Return a page's content streams, decompressed and joined."""
    contents = page.get("/Contents", Array())
    streams = contents if isinstance(contents, Array) else [contents]
    return b" ".join(stream.read_bytes() for stream in streams)


def _scanned_images(page: Any, resources: Any, sizes: list[Size]) -> list[Any]:
    """Return a page's images if there is one for each of `sizes`, and otherwise none."""
    if not sizes:
        return []
    # The usual page has one image and no other object. That is told without decompressing the
    # page's commands, which a text layer makes long.
    if len(sizes) == 1 and len(objects := resources.get("/XObject", {})) == 1:
        [(_, only)] = objects.items()
        if (only.get("/Width"), only.get("/Height")) == sizes[0]:
            return [only]
    images = list(_drawn_images(_commands(page), resources))
    return images if len(images) == len(sizes) else []


def _drawn_images(
    commands: bytes, resources: Any, outer_forms: tuple[object, ...] = ()
) -> Iterator[Any]:
    """Yield the images that some commands paint, also those inside forms, in order."""
    for name in _DRAWN_NAME.findall(commands):
        drawn = resources.get("/XObject", {}).get(_decode_name(name))
        if not isinstance(drawn, Stream):
            continue
        if drawn.get("/Subtype") == "/Image":
            yield drawn
        elif drawn.objgen not in outer_forms and len(outer_forms) < _DEEPEST:
            own_resources = drawn.get("/Resources", resources)
            forms = (*outer_forms, drawn.objgen)
            yield from _drawn_images(drawn.read_bytes(), own_resources, forms)


def _decode_name(written: bytes) -> str:
    """Return a name in a content stream as pikepdf's key, with escapes such as `#20` undone."""
    return "/" + unquote_to_bytes(written.replace(b"#", b"%")).decode(errors="replace")


class _ErrorKeepingBlob(Blob):
    """Passes reads on to another blob, and keeps the last error, which pikepdf may swallow."""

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
