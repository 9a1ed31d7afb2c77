"""Whether a page needs reading, and what becomes of the text that it has.

Text gives way only to text. A page that this run cannot read keeps its transcript, and a new
reading takes over each earlier line that it has not read again.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from scriptid.exports.content import line_under
from scriptid.exports.pages import Indexed
from scriptid.index.text.validity import labels_of
from scriptid.recognition import keys
from scriptid.recognition.passages import passages_of
from scriptid.recognition.settings import DocumentSettings
from scriptid.records import overlap
from scriptid.scripts import NO_TEXT
from scriptid.transcripts import TextLine, Transcript

SAME_PLACE = 0.3  # of an earlier line's box, which new lines must cover to replace it
NOBODY = "nobody"  # the reader of a page on which nothing was read


@dataclass(frozen=True)
class Decision:
    # The page's transcript from now on. If it `needs_reading`, the lines are yet to come.
    transcript: Transcript
    needs_reading: bool = False
    is_new: bool = False  # the transcript is to be stored
    left: frozenset[str] = frozenset()  # the lists of `route` that have the rest of the page


def decide(
    found: Indexed,
    earlier: Sequence[Transcript],
    settings: DocumentSettings,
    engines: Collection[str],
    lacking: Collection[str],
) -> Decision:
    """`earlier` are the scan's transcripts that are not shown. `lacking` is not installed."""
    page = found.page
    shown = found.transcript
    blocks = found.blocks()
    regions = [node.region for block in blocks for node in block.with_descendants()]
    passages = (
        [] if page.script == NO_TEXT else passages_of(page, blocks, settings.table.find_reader)
    )
    others = [passage.route for passage in passages if passage.route.runner not in engines]
    left = frozenset(route.list_name for route in others)
    fresh = Transcript(
        key=keys.reading_key(page, regions, settings.table, settings.languages),
        lines=(),
        labels=labels_of(page, [region for region in regions if region.level == "line"]),
        reader=keys.reader_key(page, regions, settings.table, settings.languages),
        generation=shown.generation + 1 if shown else 1,
    )

    if len(others) == len(passages):  # it is blank, or nothing here reads any of it
        empty = replace(fresh, reader=NOBODY, status="left out" if passages else "read")
        if shown and (shown.lines or (shown.key, shown.status) == (empty.key, empty.status)):
            return Decision(shown, left=left)
        # Undoing a correction brings back the text that it made wrong.
        if again := next((t for t in earlier if t.lines and t.labels == fresh.labels), None):
            return Decision(replace(again, generation=fresh.generation), is_new=True, left=left)
        return Decision(empty, is_new=True, left=left)

    if shown and keys.is_current(shown, fresh.key, lacking):
        return Decision(shown, left=left)
    if shown and _was_read_with_forgotten_options(shown, fresh, settings, lacking):
        return Decision(shown, left=left)
    for stored in earlier:
        if keys.is_current(stored, fresh.key, lacking):
            again = replace(stored, generation=fresh.generation, labels=fresh.labels)
            return Decision(with_earlier_lines(again, found), is_new=True, left=left)
    return Decision(fresh, needs_reading=True, is_new=True, left=left)


def _was_read_with_forgotten_options(
    shown: Transcript, fresh: Transcript, settings: DocumentSettings, lacking: Collection[str]
) -> bool:
    """Release 0.2 remembered no options, so its text stands until the page or an option changes."""
    is_old = shown.reader is None and bool(shown.lines) and not settings.is_chosen
    is_complete = all(name in lacking for name in keys.missing_for(shown))
    return is_old and is_complete and shown.labels == fresh.labels


def with_earlier_lines(new: Transcript, found: Indexed) -> Transcript:
    """Return a reading, with the page's earlier lines in the places where it has none.

    Only an engine's own text is dropped with no new line in its place: where the model no longer
    finds a line at all.
    """
    regions = {region.order: region for region in found.regions if region.level == "line"}
    engines = {line.engine for line in new.lines}
    read_again = {line.order for line in new.lines}
    taken = set(read_again)
    spare = max([*regions, *taken], default=-1) + 1
    kept: list[TextLine] = []
    for line in found.transcript.lines if found.transcript else ():
        region = line_under(line, regions)
        if region is None and (line.engine in engines or _is_covered(line, new.lines)):
            continue
        if region and region.order in read_again:
            continue
        order = region.order if region and region.order not in taken else spare + len(kept)
        taken.add(order)
        kept.append(replace(line, order=order))
    if not kept:
        return new
    lines = sorted([*new.lines, *kept], key=lambda line: line.order)
    return replace(new, lines=tuple(lines), status="read")


def _is_covered(line: TextLine, new_lines: Sequence[TextLine]) -> bool:
    covered = sum(overlap(line.box, other.box) for other in new_lines)
    return covered >= SAME_PLACE * max(line.width * line.height, 1)
