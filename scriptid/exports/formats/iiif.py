"""IIIF Presentation 3: an annotation page for each page, with its scripts and its text.

Where the export has a base URL, it is a whole site: each document also has a manifest, each page a
picture, and `collection.json` lists the manifests.
"""

import html
import json
import re
from typing import Any, BinaryIO
from urllib.parse import quote
from uuid import UUID

from scriptid.exports.content import Node, PageContent
from scriptid.exports.format import (
    DocumentContent,
    DocumentFormat,
    IndexContent,
    IndexFormat,
    PageFormat,
)
from scriptid.exports.images import as_url, is_on_image_server
from scriptid.exports.language_codes import language_tag
from scriptid.exports.pages import Indexed
from scriptid.records import Page
from scriptid.scripts import english_name, script_name
from scriptid.storage.names import name_of

Json = dict[str, Any]

CONTEXT = {"@context": "http://iiif.io/api/presentation/3/context.json"}
SUFFIX = "json"
MANIFEST = "manifest.json"
# IIIF's word for a transcription is the first. Mirador by default shows only the second.
TEXT_MOTIVATIONS = ["supplementing", "commenting"]
_LOOKS_LIKE_HTML = re.compile(r"<|&#?\w")


def annotations(content: PageContent) -> bytes:
    """The target is the page's canvas, in its own units, or else the image."""
    page = content.page
    if content.base_url:
        name = _url(content.base_url, content.path)
        fallback = _canvas_id(content.base_url, content.path.removesuffix(f".{SUFFIX}"))
    else:
        name = UUID(page.page_id).urn
        fallback = as_url(content.image)
    target, width, height = _canvas_of(page, fallback)
    across = width / (page.width or 1)
    down = height / (page.height or 1)

    def annotation(node: Node, label: str, motivation: str | list[str], body: Json) -> Json:
        region = node.region
        box = region.x * across, region.y * down, region.width * across, region.height * down
        fragment = f"xywh={','.join(str(round(number)) for number in box)}"
        return {
            "id": f"{name}#{label}",
            "type": "Annotation",
            "motivation": motivation,
            "body": {"type": "TextualBody", "format": "text/plain"} | body,
            "target": f"{target}{'&' if '#' in target else '#'}{fragment}",
        }

    items = []
    for number, block in enumerate(content.blocks):
        tag = {"purpose": "tagging", "value": script_name(block.region.script)}
        items.append(annotation(block, f"block{number}", "tagging", tag))
        for line in block.children:
            if line.text:
                label = f"line{line.region.order}"
                items.append(annotation(line, label, TEXT_MOTIVATIONS, _text(line)))
    return _encoded({"id": name, "type": "AnnotationPage", "items": items})


def write_manifest(document: DocumentContent, sink: BinaryIO) -> list[tuple[Page, str]]:
    """Return the pages that are left out, as they have no picture."""
    assert document.base_url
    canvases = []
    left_out = []
    for found in document.pages():
        stem, picture = document.files[str(found.page.page_id)]
        if found.page.status == "ok" and (picture or is_on_image_server(found.ref)):
            canvases.append(_canvas(found, document.base_url, stem, picture))
        else:
            left_out.append((found.page, found.page.error or "its scan could not be read"))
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


def _canvas(found: Indexed, base_url: str, stem: str, picture: str | None) -> Json:
    page = found.page
    own_id = _canvas_id(base_url, stem)
    canvas_id, width, height = _canvas_of(page, own_id)
    if picture:
        kind = "image/png" if picture.endswith(".png") else "image/jpeg"
        size = {"width": page.width, "height": page.height}
        image = {"id": _url(base_url, picture), "type": "Image", "format": kind, **size}
    else:
        image = _served_image(found)
    painting = {
        "id": f"{own_id}/painting/image",
        "type": "Annotation",
        "motivation": "painting",
        "body": image,
        "target": canvas_id,
    }
    return {
        "id": canvas_id,
        "type": "Canvas",
        "label": {"none": [page.label or str(page.page)]},
        "width": width,
        "height": height,
        "items": [{"id": f"{own_id}/painting", "type": "AnnotationPage", "items": [painting]}],
        "annotations": [{"id": _url(base_url, f"{stem}.{SUFFIX}"), "type": "AnnotationPage"}],
    }


def _served_image(found: Indexed) -> Json:
    """Return an image that stays on its IIIF server, with the service that gives its tiles."""
    url = found.ref.file.path
    service, region, size, _rotation, _quality = url.rsplit("/", 4)
    image: Json = {"id": url, "type": "Image", "format": "image/jpeg"}
    if region != "full":  # the service has more than this page
        return image
    if size == "max":
        described = {"id": service, "type": "ImageService3", "profile": "level1"}
    else:
        profile = "http://iiif.io/api/image/2/level1.json"
        described = {"@id": service, "@type": "ImageService2", "profile": profile}
    return image | {"service": [described]}


def _canvas_of(page: Page, fallback: str) -> tuple[str, int, int]:
    """Return the id, width and height of the canvas that a page came from, if it did."""
    if not page.canvas:
        return fallback, page.width or 1, page.height or 1
    canvas_id, _, whole = page.canvas.rpartition("#xywh=")
    _, _, width, height = map(int, whole.split(","))
    return canvas_id, width, height


def _text(line: Node) -> Json:
    """Viewers take any text for HTML, so text that would be misread is given as that."""
    body = {"language": language_tag(line.language, line.region.script), "value": line.text}
    if _LOOKS_LIKE_HTML.search(line.text):
        body |= {"format": "text/html", "value": f"<span>{html.escape(line.text)}</span>"}
    return body


def _canvas_id(base_url: str, stem: str) -> str:
    return f"{_url(base_url, stem)}/canvas"


def _url(base_url: str, path: str) -> str:
    return f"{base_url.rstrip('/')}/{quote(path)}"


def _label(document: str, archive: str) -> Json:
    return {"none": [name_of(archive.rstrip("/")) if document == "." else document]}


def _encoded(resource: Json) -> bytes:
    return json.dumps(CONTEXT | resource, indent=1).encode()


FORMAT = (
    PageFormat(SUFFIX, annotations, is_published=True),
    DocumentFormat(MANIFEST, write_manifest, needs_base_url=True),
    IndexFormat("collection.json", write_collection, needs_base_url=True),
)
