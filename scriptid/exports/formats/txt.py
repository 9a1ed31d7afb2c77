"""Plain text in reading order, with an empty line between blocks."""

from scriptid.exports.content import PageContent
from scriptid.exports.format import PageFormat


def render(content: PageContent) -> bytes:
    blocks = (
        "".join(f"{line.text}\n" for line in block.children if line.text)
        for block in content.blocks
    )
    return "\n".join(filter(None, blocks)).encode()


FORMAT = PageFormat("txt", render, needs_text=True)
