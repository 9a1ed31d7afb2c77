"""Reads IIIF Presentation manifests and collections, of versions 2 and 3.

A manifest is a document, and each of its canvases is a page. An image is painted on a canvas, and
may have a service that delivers it in other sizes.
"""

import json
import re

from scriptid import limits
from scriptid.archive.decoding.raster import ORIENTATIONS, UPRIGHT
from scriptid.archive.manifests import image_api
from scriptid.archive.manifests.json_ld import Node, first_node, id_of, nodes, type_of
from scriptid.archive.manifests.links import follow
from scriptid.archive.manifests.nested import LinkedManifest, ManifestContents
from scriptid.archive.references import VERSION_BAR, Archive, Document, File, Skipped
from scriptid.errors import UnreadablePage, parsing
from scriptid.storage.blobs import Blob
from scriptid.storage.urls import is_web, redacted

# Where a collection names its members, or its further pages, in either version.
_MEMBER_PROPERTIES = ("items", "members", "collections", "manifests", "first", "next")
_REGION = r"full|square|(?:pct:)?[\d.]+(?:,[\d.]+){3}"
# The end of a URL of the Image API: region, size, rotation, quality and format.
_IMAGE_REQUEST = re.compile(rf"/(?P<region>{_REGION})/[^/]+/(?P<rotation>!?\d+)/\w+\.\w+$")
_FRAGMENT = re.compile(r"xywh=(?:pixel:)?([\w:.,]+)")
_MIRRORED_ORIENTATIONS = {0: 2, 90: 7, 180: 4, 270: 5}  # EXIF's, by degrees clockwise


def read(archive: Archive, file: File, blob: Blob) -> ManifestContents:
    """Return a manifest's document, or a collection's members."""
    data = blob.whole(limits.METADATA_BYTES)
    with parsing("IIIF"):
        root = json.loads(data)
        if type_of(root) == "Collection":
            return _read_collection(archive, file, root)
        if type_of(root) == "Manifest":
            return _read_manifest(archive, file, root)
    raise UnreadablePage("the JSON is neither a IIIF manifest nor a IIIF collection")


def _read_collection(archive: Archive, file: File, collection: Node) -> ManifestContents:
    """Return the links to a collection's members, which are read later."""
    members = [
        LinkedManifest(
            follow(archive, file.path, id_of(member)),
            may_link_further=name != "manifests" and type_of(member) != "Manifest",
        )
        for name in _MEMBER_PROPERTIES
        for member in nodes(collection.get(name))
    ]
    if not members:
        return ManifestContents([Skipped(file.path, "the collection is empty")])
    return ManifestContents([], members)


def _read_manifest(archive: Archive, file: File, manifest: Node) -> ManifestContents:
    """Return a manifest as one document, with a page for each canvas."""
    sequence = first_node(manifest.get("sequences"))  # of version 2
    canvases = nodes(sequence.get("canvases") or manifest.get("items"))
    if not any(map(_largest_image, canvases)):
        return ManifestContents([Skipped(file.path, "the manifest has no images")])
    pages = []
    for canvas in canvases:
        page = _file_of(archive, file.path, canvas)
        pages.append(page._replace(label=_label(canvas), canvas=_whole_canvas(canvas)))
    item = redacted(id_of(manifest)) or None
    return ManifestContents([Document(file.path, "pages", tuple(pages), item)])


def _file_of(archive: Archive, manifest_path: str, canvas: Node) -> File:
    """Return a canvas's image: from a service that scales it, or else as the manifest names it."""
    image = _largest_image(canvas)
    if not image:
        path = redacted(id_of(canvas)) or manifest_path
        return File(path, size=0, version="none", error="the canvas has no image")
    service = next(filter(image_api.makes_any_size, nodes(image.get("service"))), None)
    size = _stated_size(image) or _stated_size(service or {}) or _stated_size(canvas)
    if not service or not size:
        return _named_image(archive, manifest_path, image)

    width, height = size
    region, orientation = _region_and_orientation(image)
    page = image_api.Image(width, height, orientation)
    # If the manifest repeats the service's size and limits, `info.json` need not be asked for them.
    if image_api.states_size_and_limits(service):
        page = page.with_service_info(service, region)
    file = follow(archive, manifest_path, image_api.full_size_url(service, region))
    return file._replace(
        version=f"{width}x{height}{VERSION_BAR}", detail=(image_api.SCALING_SERVICE, *page)
    )


def _named_image(archive: Archive, manifest_path: str, image: Node) -> File:
    """Return the image at the URL that the manifest gives, for lack of a service that scales it."""
    region, orientation = _region_and_orientation(image)
    file = follow(archive, manifest_path, id_of(image).partition("#")[0])
    service = next(filter(image_api.is_image_service, nodes(image.get("service"))), None)
    if service and is_web(id_of(service)) and region == "full" and orientation == UPRIGHT:
        root = image_api.service_root(redacted(id_of(service)))
        return file._replace(detail=(image_api.FIXED_SIZES_SERVICE, root))
    is_cut_by_url = _IMAGE_REQUEST.search(id_of(image))
    if region == "full" or is_cut_by_url:
        return file
    return file._replace(error="the canvas shows part of an image that its server cannot cut")


def _stated_size(node: Node) -> tuple[int, int] | None:
    width, height = node.get("width"), node.get("height")
    return (int(width), int(height)) if width and height else None


def _region_and_orientation(image: Node) -> tuple[str, int]:
    """Return the part of an image that is painted, in the Image API's terms, and its orientation.

    The image's URL may give both. A selector, or a fragment such as `#xywh=`, overrides that.
    """
    request = _IMAGE_REQUEST.search(id_of(image))
    region = request["region"] if request else "full"
    rotation = request["rotation"] if request else "0"
    selector = first_node(image.get("selector"))
    if fragment := _FRAGMENT.search(f"{selector.get('value')} {id_of(image)}"):
        region = fragment[1].replace("percent:", "pct:")
    region = str(selector.get("region", region))
    rotation = str(selector.get("rotation", rotation))
    if not re.fullmatch(_REGION, region):
        raise ValueError(f"{region!r} is no region of an image")
    is_mirrored = rotation.startswith("!")
    quarter_turns = round(float(rotation.lstrip("!")) / 90)
    degrees = quarter_turns * 90 % 360
    return region, _MIRRORED_ORIENTATIONS[degrees] if is_mirrored else ORIENTATIONS[degrees]


def _largest_image(canvas: Node) -> Node:
    """Return the widest image that is painted on a canvas, or an empty node if there is none."""
    annotations = canvas.get("images") or [  # as version 2 has them, or else version 3
        annotation for page in nodes(canvas.get("items")) for annotation in nodes(page.get("items"))
    ]
    bodies = [_painted_body(annotation) for annotation in nodes(annotations)]
    images = [
        body
        for body in bodies
        if type_of(body) in {"Image", ""} and (id_of(body) or body.get("service"))
    ]
    return max(images, key=lambda image: int(image.get("width") or 0), default={})


def _painted_body(annotation: Node) -> Node:
    """Return what an annotation paints: the first of a choice, and with any selector copied in."""
    body = first_node(annotation.get("resource") or annotation.get("body"))
    if type_of(body) == "Choice":
        body = first_node(body.get("default") or body.get("items") or body.get("item"))
    if type_of(body) == "SpecificResource":
        source = first_node(body.get("source") or body.get("full"))
        body = {"service": body.get("service")} | source | {"selector": body.get("selector")}
    return body


def _whole_canvas(canvas: Node) -> str | None:
    """Return `ID#xywh=0,0,WIDTH,HEIGHT`, by which an export can point at the canvas."""
    width = int(canvas.get("width") or 0)
    height = int(canvas.get("height") or 0)
    name = redacted(id_of(canvas))
    return f"{name}#xywh=0,0,{width},{height}" if name and width and height else None


def _label(canvas: Node) -> str | None:
    """Return a canvas's label. Of several values or languages, that is the first."""
    label = canvas.get("label")
    while label and isinstance(label, dict | list):
        if isinstance(label, list):
            label = label[0]
        elif "@value" in label:  # version 2
            label = label["@value"]
        else:  # version 3 has a list for each language
            label = list(label.values())
    return str(label) if label else None
