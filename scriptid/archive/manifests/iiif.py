"""Reads IIIF Presentation manifests and collections, of versions 2 and 3."""

import json
import re
from typing import Any

from scriptid import limits
from scriptid.archive.decoding.raster import ORIENTATIONS
from scriptid.archive.manifests.image_api import Image, Node
from scriptid.archive.manifests.links import follow
from scriptid.archive.manifests.nested import Part
from scriptid.archive.references import ASK, Archive, Document, File, Found, Skipped
from scriptid.errors import UnreadablePage, parsing
from scriptid.storage.blobs import Blob
from scriptid.storage.urls import is_web, redacted

_IMAGE_API = re.compile(r"ImageService|iiif\.io/api/image|iiif/image-api")
_REGION = r"full|square|(?:pct:)?[\d.]+(?:,[\d.]+){3}"
_REQUEST = re.compile(rf"/({_REGION})/[^/]+/(!?\d+)/\w+\.\w+$")
_MIRRORED = {0: 2, 90: 7, 180: 4, 270: 5}  # EXIF orientations, by degrees clockwise


def read(archive: Archive, file: File, blob: Blob) -> tuple[list[Found], list[Part]]:
    data = blob.whole(limits.METADATA_BYTES)
    with parsing("IIIF"):
        return _read(archive, file, json.loads(data))


def _read(archive: Archive, file: File, node: Node) -> tuple[list[Found], list[Part]]:
    if _type(node) == "Collection":
        parts = [
            (
                follow(archive, file.path, _id(part)),
                name != "manifests" and _type(part) != "Manifest",
            )
            for name in ("items", "members", "collections", "manifests", "first", "next")
            for part in _all(node.get(name))
        ]
        return [] if parts else [Skipped(file.path, "the collection is empty")], parts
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
    return [Document(file.path, "pages", tuple(pages), redacted(_id(node)) or None)], []


def _page(archive: Archive, manifest: str, canvas: Node) -> File:
    image = _image(canvas)
    if not image:
        return File(redacted(_id(canvas)) or manifest, 0, "none", error="the canvas has no image")
    service = next((each for each in _all(image.get("service")) if _scales(each)), None)
    sizes = (
        (each.get("width", 0), each.get("height", 0)) for each in (image, service or {}, canvas)
    )
    size = next((tuple(map(int, size)) for size in sizes if all(size)), None)
    region, orientation = _selection(image)
    if not service or not size:
        file = follow(archive, manifest, _id(image).partition("#")[0])
        fixed = next((each for each in _all(image.get("service")) if _is_service(each)), None)
        if fixed and (region, orientation) == ("full", 1) and is_web(_id(fixed)):
            root = redacted(_id(fixed)).removesuffix("/info.json").rstrip("/")
            return file._replace(detail=("iiif sizes", root))
        if region == "full" or _REQUEST.search(_id(image)):
            return file
        return file._replace(error="the canvas shows part of an image that its server cannot cut")
    root, kind = _id(service).removesuffix("/info.json").rstrip("/"), _kind(service)
    quality = "native" if re.search(r"image-api/|image/1/|ImageService1", kind) else "default"
    full = "max" if re.search(r"image/3/|ImageService3", kind) else "full"
    file = follow(archive, manifest, f"{root}/{region}/{full}/0/{quality}.jpg")
    shown = Image(size[0], size[1], orientation)
    # A service that states its size may still leave its limits to `info.json`.
    if (
        service.get("width")
        and service.get("height")
        and re.search('"max[WHA]', json.dumps(service))
    ):
        shown = shown.described(service, region)
    return file._replace(version=f"{size[0]}x{size[1]}{ASK}", detail=("iiif", *shown))


def _selection(image: Node) -> tuple[str, int]:
    """Return the region that is painted and its EXIF orientation, by selector or else by URL."""
    region, rotation = next(iter(_REQUEST.findall(_id(image))), ("full", "0"))
    selector = _first(image.get("selector"))
    if box := re.search(r"xywh=(?:pixel:)?([\w:.,]+)", f"{selector.get('value')} {_id(image)}"):
        region = box[1].replace("percent:", "pct:")
    region, rotation = str(selector.get("region", region)), str(selector.get("rotation", rotation))
    if not re.fullmatch(_REGION, region):
        raise ValueError(f"{region!r} is no region of an image")
    turn = round(float(rotation.lstrip("!")) / 90) * 90 % 360
    return region, (_MIRRORED if rotation.startswith("!") else ORIENTATIONS)[turn]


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
            source = _first(body.get("source") or body.get("full"))
            body = {"service": body.get("service")} | source | {"selector": body.get("selector")}
        if _type(body) in {"Image", ""} and (_id(body) or body.get("service")):
            images.append(body)
    return max(images, key=lambda image: int(image.get("width") or 0), default={})


def _is_service(service: Node) -> bool:
    return bool(_id(service) and _IMAGE_API.search(_kind(service)))


def _scales(service: Node) -> bool:
    """Say whether this is an image service that makes any size, as all do from level 1."""
    return _is_service(service) and "level0" not in _kind(service)


def _kind(service: Node) -> str:
    """Return what a service says that it is, without the services that it holds."""
    profiles = (each for each in _listed(service.get("profile")) if isinstance(each, str))
    return " ".join([_type(service), str(service.get("@context")), *profiles])


def _target(canvas: Node) -> str | None:
    size = [int(canvas.get(side) or 0) for side in ("width", "height")]
    name = redacted(_id(canvas))
    return f"{name}#xywh=0,0,{size[0]},{size[1]}" if name and all(size) else None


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
