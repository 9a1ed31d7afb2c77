"""Text is read under a page's labels, and is wrong once a person changes the ones it relied on."""

import json
from collections.abc import Iterable, Iterator
from itertools import compress

from scriptid.index.corrections.log import Row
from scriptid.index.corrections.overlay import same_line
from scriptid.index.schema import BOX
from scriptid.records import Page, Region, fields_of
from scriptid.scripts import NO_TEXT
from scriptid.transcripts import SERVER_ENGINE, TextLine, Transcript

READ_AS_CORRECTED = '{"corrected": true'  # how the labels of such a page start


def labels_of(page: Page, lines: Iterable[Region]) -> str:
    """Describe a page as it is shown when it is read. Its transcript keeps this."""
    return json.dumps(
        {
            "corrected": page.corrected,
            "rotation": page.rotation,
            "page": [page.script, page.handwritten],
            "lines": {line.order: [line.script, line.handwritten] for line in lines},
        }
    )


def valid_lines(page: Page, regions: Iterable[Region], text: Transcript) -> tuple[TextLine, ...]:
    """Return the lines that `text` shows: all but those that a correction has made wrong."""
    if not (page.corrected or text.labels.startswith(READ_AS_CORRECTED)):
        return text.lines
    row = fields_of(page) | {"regions": [*map(fields_of, regions)], "text_labels": text.labels}
    return tuple(compress(text.lines, still_valid(row, map(fields_of, text.lines))))


def still_valid(page: Row, lines: Iterable[Row]) -> Iterator[bool]:
    """Say of each line of text whether it holds for the page as that is shown now."""
    then = json.loads(page["text_labels"] or "{}")
    is_page_valid = page["script"] != NO_TEXT
    is_page_valid &= page["rotation"] == then.get("rotation", page["rotation"])
    regions = {r["order"]: r for r in page["regions"] or () if r["level"] == "line"}
    for line in lines:
        box, order = [line[name] for name in BOX], line["order"]
        now: Row | None = page
        if then.get("lines") == {}:  # the engine found the lines itself
            script, handwritten = then["page"]
        else:
            script, handwritten = then.get("lines", {}).get(str(order), (line["script"], False))
            now = same_line([regions[order]] if order in regions else [], box, order)
            now = now or same_line(regions.values(), box, order)
        yield bool(
            is_page_valid
            and now
            and now["script"] in (script, line["script"])
            and (bool(now["handwritten"]) == bool(handwritten) or line["engine"] == SERVER_ENGINE)
        )
