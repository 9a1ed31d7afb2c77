"""A IIIF annotation page, of version 3, that tags each block with its script."""

import json
from pathlib import Path
from urllib.parse import quote
from uuid import UUID

from scriptid.archive import Archive
from scriptid.exports.pages import Node
from scriptid.exports.run import PageFormat
from scriptid.records import Page
from scriptid.scripts import script_name


def annotations(page: Page, blocks: list[Node], archive: Archive) -> bytes:
    """The target is the page's canvas, in its own units, or else the image."""
    sides = [page.width or 1, page.height or 1]
    if page.canvas:
        target, _, whole = page.canvas.rpartition("#xywh=")
        units = [int(side) for side in whole.split(",")[2:]]
    else:
        url, units = archive.url_of(page.source), sides
        keep = "/:%?&=," if url.startswith("http") else "/:"
        target = quote(url, keep) if "://" in url else Path(url).as_uri()
    name, items = UUID(page.page_id).urn, []
    for number, block in enumerate(blocks):
        box = (round(n * units[i % 2] / sides[i % 2]) for i, n in enumerate(block.region.box))
        tag = {"type": "TextualBody", "purpose": "tagging", "format": "text/plain"}
        items.append(
            {
                "id": f"{name}#block{number}",
                "type": "Annotation",
                "motivation": "tagging",
                "body": tag | {"value": script_name(block.region.script)},
                "target": f"{target}#xywh={','.join(map(str, box))}",
            }
        )
    context = "http://iiif.io/api/presentation/3/context.json"
    whole_page = {"@context": context, "id": name, "type": "AnnotationPage", "items": items}
    return json.dumps(whole_page, indent=1).encode()


FORMAT = PageFormat("json", annotations)
