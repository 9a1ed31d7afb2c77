"""A IIIF annotation page, of version 3, with each block's script and each line's text."""

import json
from uuid import UUID

from scriptid.exports.content import Node, PageContent
from scriptid.exports.format import PageFormat
from scriptid.exports.images import as_url
from scriptid.exports.language_codes import language_tag
from scriptid.scripts import script_name


def annotations(content: PageContent) -> bytes:
    """The target is the page's canvas, in its own units, or else the image."""
    page = content.page
    sides = [page.width or 1, page.height or 1]
    if page.canvas:
        target, _, whole = page.canvas.rpartition("#xywh=")
        units = [int(side) for side in whole.split(",")[2:]]
    else:
        target, units = as_url(content.image), sides
    name, items = UUID(page.page_id).urn, []

    def annotate(node: Node, label: str, motivation: str, **body: str | None) -> None:
        box = (round(n * units[i % 2] / sides[i % 2]) for i, n in enumerate(node.region.box))
        fragment = f"{'&' if '#' in target else '#'}xywh={','.join(map(str, box))}"
        items.append(
            {
                "id": f"{name}#{label}",
                "type": "Annotation",
                "motivation": motivation,
                "body": {"type": "TextualBody", "format": "text/plain", **body},
                "target": target + fragment,
            }
        )

    for number, block in enumerate(content.blocks):
        script = script_name(block.region.script)
        annotate(block, f"block{number}", "tagging", purpose="tagging", value=script)
        for line in (line for line in block.children if line.text):
            label, tag = f"line{line.region.order}", language_tag(line.language, line.region.script)
            annotate(line, label, "supplementing", language=tag, value=line.text)
    context = "http://iiif.io/api/presentation/3/context.json"
    whole_page = {"@context": context, "id": name, "type": "AnnotationPage", "items": items}
    return json.dumps(whole_page, indent=1).encode()


FORMAT = PageFormat("json", annotations)
