"""IIIF Presentation 3: an annotation page for each page, with its scripts and its text.

Where the export has a base URL, it is a whole site: each document also has a manifest, each page an
image, and `collection.json` lists the manifests.
"""

import html
import json
import re
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote
from uuid import UUID

from scriptid.exports.content import Node, PageContent
from scriptid.exports.format import (
    DocumentContent,
    DocumentFormat,
    FailedPage,
    IndexContent,
    IndexFormat,
    PageFormat,
)
from scriptid.exports.geometry import page_size
from scriptid.exports.images import MEDIA_TYPES, as_url, is_on_image_server
from scriptid.exports.language_codes import language_tag
from scriptid.exports.pages import IndexedPage
from scriptid.exports.paths import suffix_of
from scriptid.records import Page
from scriptid.scripts import english_name, script_name
from scriptid.storage.names import name_of

Json = dict[str, Any]

CONTEXT = {"@context": "http://iiif.io/api/presentation/3/context.json"}
SUFFIX = "json"
MANIFEST = "manifest.json"
# IIIF asks for "supplementing" on a transcription, but Mirador by default shows only "commenting".
TEXT_MOTIVATIONS = ["supplementing", "commenting"]
_LOOKS_LIKE_HTML = re.compile(r"<|&#?\w")


class _Canvas(NamedTuple):
    """The surface that a page's image and annotations are placed on."""

    id: str
    width: int
    height: int


def annotation_page(content: PageContent) -> bytes:
    """Return a page's annotations: a tag with the script of each block, and each line's text.

    They point at the canvas that the page came from, in that canvas's units. Failing that, they
    point at the canvas in this export's manifest, or without a base URL at the image.
    """
    page = content.page
    if content.base_url:
        own_id = _url(content.base_url, content.path)
        fallback_id = _canvas_id(content.base_url, content.path.removesuffix(f".{SUFFIX}"))
    else:
        own_id = UUID(page.page_id).urn
        fallback_id = as_url(content.image)
    canvas = _canvas_of(page, fallback_id)
    page_width, page_height = page_size(page)
    x_scale = canvas.width / page_width
    y_scale = canvas.height / page_height
    separator = "&" if "#" in canvas.id else "#"  # the id may end in #page=3

    def annotation(node: Node, name: str, motivation: str | list[str], body: Json) -> Json:
        x, y, width, height = node.region.box
        box = x * x_scale, y * y_scale, width * x_scale, height * y_scale
        return {
            "id": f"{own_id}#{name}",
            "type": "Annotation",
            "motivation": motivation,
            "body": {"type": "TextualBody", "format": "text/plain"} | body,
            "target": f"{canvas.id}{separator}xywh={','.join(str(round(side)) for side in box)}",
        }

    items = []
    for number, block in enumerate(content.blocks):
        tag = {"purpose": "tagging", "value": script_name(block.region.script)}
        items.append(annotation(block, f"block{number}", "tagging", tag))
        for line in block.children:
            if line.text:
                name = f"line{line.region.order}"
                items.append(annotation(line, name, TEXT_MOTIVATIONS, _text_body(line)))
    return _encoded({"id": own_id, "type": "AnnotationPage", "items": items})


def write_manifest(document: DocumentContent, sink: BinaryIO) -> list[FailedPage]:
    """Write a document's manifest. Return the pages that it leaves out for lack of an image."""
    assert document.base_url
    canvases = []
    left_out = []
    for indexed in document.pages():
        stem, image_path = document.files[str(indexed.page.page_id)]
        if indexed.page.status == "ok" and (image_path or is_on_image_server(indexed.ref)):
            canvases.append(_canvas_json(indexed, document.base_url, stem, image_path))
        else:
            left_out.append((indexed.page, indexed.page.error or "its scan could not be read"))
    summary = document.summary
    scripts = [english_name(share["script"]) for share in summary["scripts"]]
    manifest = {
        "id": _url(document.base_url, document.path),
        "type": "Manifest",
        "label": _label(summary["document"], document.archive.url),
        "items": canvases,
    }
    if scripts:
        label = {"en": ["Scripts, identified automatically"]}
        manifest["metadata"] = [{"label": label, "value": {"en": scripts}}]
    sink.write(_encoded(manifest))
    return left_out


def write_collection(content: IndexContent, sink: BinaryIO) -> None:
    """Write the collection, which lists every manifest that OUT has."""
    assert content.base_url
    manifests = [
        {
            "id": _url(content.base_url, path),
            "type": "Manifest",
            "label": _label(name, content.archive),
        }
        for name, path in content.documents_with(MANIFEST).items()
    ]
    collection = {
        "id": _url(content.base_url, content.path),
        "type": "Collection",
        "label": _label(".", content.archive),
        "items": manifests,
    }
    sink.write(_encoded(collection))


def _canvas_json(indexed: IndexedPage, base_url: str, stem: str, image_path: str | None) -> Json:
    """Return a page's entry in a manifest, with its image and a link to its annotations.

    The image is the one at `image_path` in OUT, or else the one on the page's own IIIF server.
    """
    page = indexed.page
    own_id = _canvas_id(base_url, stem)
    canvas = _canvas_of(page, own_id)
    if image_path:
        image = {
            "id": _url(base_url, image_path),
            "type": "Image",
            "format": MEDIA_TYPES[suffix_of(image_path)],
            "width": page.width,
            "height": page.height,
        }
    else:
        image = _served_image(indexed)
    painting = {
        "id": f"{own_id}/painting/image",
        "type": "Annotation",
        "motivation": "painting",
        "body": image,
        "target": canvas.id,
    }
    return {
        "id": canvas.id,
        "type": "Canvas",
        "label": {"none": [page.label or str(page.page)]},
        "width": canvas.width,
        "height": canvas.height,
        "items": [{"id": f"{own_id}/painting", "type": "AnnotationPage", "items": [painting]}],
        "annotations": [{"id": _url(base_url, f"{stem}.{SUFFIX}"), "type": "AnnotationPage"}],
    }


def _served_image(indexed: IndexedPage) -> Json:
    """Return an image that stays on its IIIF server, with the service that gives its tiles."""
    url = indexed.ref.file.path
    service, region, size, _rotation, _quality = url.rsplit("/", 4)
    image: Json = {"id": url, "type": "Image", "format": "image/jpeg"}
    if region != "full":  # the service has more than this page
        return image
    if size == "max":  # the word for full size in version 3 of the Image API
        described = {"id": service, "type": "ImageService3", "profile": "level1"}
    else:
        profile = "http://iiif.io/api/image/2/level1.json"
        described = {"@id": service, "@type": "ImageService2", "profile": profile}
    return image | {"service": [described]}


def _canvas_of(page: Page, fallback_id: str) -> _Canvas:
    """Return the canvas that a page was indexed from, or else a new one of the page's size."""
    if not page.canvas:
        return _Canvas(fallback_id, *page_size(page))
    canvas_id, _, whole_box = page.canvas.rpartition("#xywh=")
    _, _, width, height = map(int, whole_box.split(","))
    return _Canvas(canvas_id, width, height)


def _text_body(line: Node) -> Json:
    """Return the body of the annotation that has a line's text.

    Viewers show any text as HTML, so text with something like a tag or an entity is escaped as
    HTML.
    """
    body = {"language": language_tag(line.language, line.region.script), "value": line.text}
    if _LOOKS_LIKE_HTML.search(line.text):
        body |= {"format": "text/html", "value": f"<span>{html.escape(line.text)}</span>"}
    return body


def _canvas_id(base_url: str, stem: str) -> str:
    return f"{_url(base_url, stem)}/canvas"


def _url(base_url: str, path: str) -> str:
    return f"{base_url.rstrip('/')}/{quote(path)}"


def _label(document: str, archive: str) -> Json:
    """Return a document's name as a label. The top folder goes by the archive's name."""
    return {"none": [name_of(archive.rstrip("/")) if document == "." else document]}


def _encoded(resource: Json) -> bytes:
    return json.dumps(CONTEXT | resource, indent=1).encode()


FORMAT = (
    PageFormat(SUFFIX, annotation_page, needs_web_image=True),
    DocumentFormat(MANIFEST, write_manifest, needs_base_url=True),
    IndexFormat("collection.json", write_collection, needs_base_url=True),
)
