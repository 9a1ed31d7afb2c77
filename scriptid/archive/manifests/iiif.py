"""Reads IIIF Presentation manifests and collections, of versions 2 and 3."""

import json
import re
from collections.abc import Iterator
from typing import Any

from scriptid import limits
from scriptid.archive.containers.opener import Opener
from scriptid.archive.manifests.links import follow
from scriptid.archive.references import Archive, Document, File, Found, Skipped
from scriptid.errors import Missing, UnreadablePage, parsing
from scriptid.storage.blobs import Blob

Node = dict[str, Any]

_IMAGE_API = re.compile(r"ImageService|iiif\.io/api/image|iiif/image-api")
_REGION = re.compile(r"/((?:pct:)?[\d.]+(?:,[\d.]+){3})/[^/]+/0/\w+\.\w+$")


def documents(opener: Opener, file: File, blob: Blob) -> Iterator[Found]:
    """Yield a document for each manifest. An error in `file` itself raises."""
    seen, waiting = {file.path}, [file]
    while waiting:
        each = waiting.pop()
        try:
            data = (blob if each is file else opener.blob(each)).whole(limits.METADATA_BYTES)
            with parsing("IIIF"):
                found, parts = _read(opener.archive, each, json.loads(data))
        except (UnreadablePage, Missing) as error:
            if each is file:
                raise
            found, parts = [Document.failed(each, error)], []
        yield from found
        fresh = {part.path: part for part in parts if part.path not in seen}
        seen |= fresh.keys()
        waiting += reversed(fresh.values())


def _read(archive: Archive, file: File, node: Node) -> tuple[list[Found], list[File]]:
    if _type(node) == "Collection":
        lists = ("items", "members", "collections", "manifests", "first", "next")
        parts = [part for name in lists for part in _all(node.get(name))]
        return [], [follow(archive, file.path, _id(part)) for part in parts]
    if _type(node) != "Manifest":
        raise UnreadablePage("the JSON is neither a IIIF manifest nor a IIIF collection")
    sequence = _first(node.get("sequences"))
    canvases = _all(sequence.get("canvases") or node.get("items"))
    if not any(map(_image, canvases)):
        return [Skipped(file.path, "the manifest has no images")], []
    pages = [
        _page(archive, file.path, canvas)._replace(label=_label(canvas), canvas=_target(canvas))
        for canvas in canvases
    ]
    return [Document(file.path, "pages", tuple(pages), _id(node) or None)], []


def _page(archive: Archive, manifest: str, canvas: Node) -> File:
    image = _image(canvas)
    if not image:
        return File(_id(canvas) or manifest, 0, "missing", error="the canvas has no image")
    service = next((each for each in _all(image.get("service")) if _scales(each)), None)
    sizes = (
        (each.get("width", 0), each.get("height", 0)) for each in (image, service or {}, canvas)
    )
    size = next((tuple(map(int, size)) for size in sizes if all(size)), None)
    if not service or not size:
        return follow(archive, manifest, _id(image))
    root = _id(service).removesuffix("/info.json").rstrip("/")
    region = next(iter(_REGION.findall(_id(image))), "full")
    described = json.dumps(service)
    quality = "native" if re.search(r"image-api/|image/1/|Service1", described) else "default"
    full = "max" if re.search(r"image/3/|Service3", described) else "full"
    file = follow(archive, manifest, f"{root}/{region}/{full}/0/{quality}.jpg")
    return file._replace(version=f"{size[0]}x{size[1]}", detail=("iiif", *size))


def _image(canvas: Node) -> Node:
    """Return the largest image that is painted on a canvas."""
    painted = canvas.get("images") or [
        annotation for page in _all(canvas.get("items")) for annotation in _all(page.get("items"))
    ]
    images = []
    for annotation in _all(painted):
        body = _first(annotation.get("resource") or annotation.get("body"))
        if _type(body) == "Choice":
            body = _first(body.get("default") or body.get("items") or body.get("item"))
        if _type(body) == "SpecificResource":
            body = _first(body.get("source") or body.get("full"))
        if _type(body) in {"Image", ""} and (_id(body) or body.get("service")):
            images.append(body)
    return max(images, key=lambda image: int(image.get("width") or 0), default={})


def _scales(service: Node) -> bool:
    """Say whether this is an image service that makes any size, as all do from level 1."""
    profile = str(next(iter(_listed(service.get("profile"))), ""))
    described = f"{_type(service)} {service.get('@context')} {profile}"
    return bool(_id(service) and _IMAGE_API.search(described)) and "level0" not in profile


def _target(canvas: Node) -> str | None:
    size = [int(canvas.get(side) or 0) for side in ("width", "height")]
    return f"{_id(canvas)}#xywh=0,0,{size[0]},{size[1]}" if _id(canvas) and all(size) else None


def _label(canvas: Node) -> str | None:
    label = canvas.get("label")
    while isinstance(label, dict | list) and label:  # by language, in either version's way
        label = label[0] if isinstance(label, list) else label.get("@value", [*label.values()])
    return str(label) if label else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _all(value: Any) -> list[Node]:
    """JSON-LD allows one node for a list of them, and an identifier for a node."""
    return [{"id": each} if isinstance(each, str) else each for each in _listed(value) if each]


def _first(value: Any) -> Node:
    return next(iter(_all(value)), {})


def _id(node: Node) -> str:
    return str(node.get("id") or node.get("@id") or "")


def _type(node: Node) -> str:
    return str(node.get("type") or node.get("@type") or "").rpartition(":")[2]
