"""Decides which lines of OCR text are still valid after a correction.

OCR chooses its engine by a line's labels, and a transcript keeps the labels that it was read under.
If a person then changes one of them, the line is hidden until it is read again.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import compress

from scriptid.index.corrections.overlay import same_line
from scriptid.index.schema import BOX, Row
from scriptid.records import Page, Region, fields_of
from scriptid.scripts import NO_TEXT
from scriptid.transcripts import SERVER_ENGINE, TextLine, Transcript

# How the result of `labels_of` starts for a page that already had corrections when it was read.
READ_AS_CORRECTED = '{"corrected": true'


def labels_of(page: Page, lines: Iterable[Region]) -> str:
    """Return as JSON the labels that a page has when it is read, for its transcript to keep."""
    return json.dumps(
        {
            "corrected": page.corrected,
            "rotation": page.rotation,
            "page": [page.script, page.handwritten],
            "lines": {line.order: [line.script, line.handwritten] for line in lines},
        }
    )


def valid_lines(page: Page, regions: Iterable[Region], text: Transcript) -> tuple[TextLine, ...]:
    """Return a transcript's lines, less those that a correction or its undoing has made wrong."""
    if not (page.corrected or text.labels.startswith(READ_AS_CORRECTED)):
        return text.lines
    row = fields_of(page) | {"regions": [*map(fields_of, regions)], "text_labels": text.labels}
    return tuple(compress(text.lines, still_valid(row, map(fields_of, text.lines))))


def still_valid(page: Row, lines: Iterable[Row]) -> Iterator[bool]:
    """Say of each line of text whether its labels are still those that it was read under.

    `page` has the present labels and `regions`, and in `text_labels` what `labels_of` gave then.
    No line is valid if the page has since been turned, or marked as having no text.
    """
    then = json.loads(page["text_labels"] or "{}")
    has_same_rotation = page["rotation"] == then.get("rotation", page["rotation"])
    is_page_valid = has_same_rotation and page["script"] != NO_TEXT
    regions = {each["order"]: each for each in page["regions"] or () if each["level"] == "line"}
    for line in lines:
        now: Row | None
        if then.get("lines") == {}:  # the engine found the lines itself, so the page's labels count
            script, handwritten = then["page"]
            now = page
        else:
            default = line["script"], False
            script, handwritten = then.get("lines", {}).get(str(line["order"]), default)
            now = _region_of(line, regions)
        if not (is_page_valid and now):
            yield False
            continue
        has_same_script = now["script"] in (script, line["script"])
        has_same_writing = bool(now["handwritten"]) == bool(handwritten)
        reads_any_writing = line["engine"] == SERVER_ENGINE  # print and handwriting alike
        yield has_same_script and (has_same_writing or reads_any_writing)


def _region_of(line: Row, regions: dict[int, Row]) -> Row | None:
    """Return the region that a line of text was read from, trying that with its `order` first."""
    box = [line[name] for name in BOX]
    order = line["order"]
    if order in regions and (found := same_line([regions[order]], box, order)):
        return found
    return same_line(regions.values(), box, order)
