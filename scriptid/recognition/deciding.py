"""Whether a page needs reading, and what becomes of the text that it has.

Text is replaced only by other text. A page that this run cannot read keeps its transcript, and a
new reading inherits each earlier line that it has not read again.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from scriptid.exports.content import line_under
from scriptid.exports.pages import IndexedPage
from scriptid.index.text.validity import labels_of
from scriptid.recognition import gate, keys
from scriptid.recognition.handwriting import Handwriting
from scriptid.recognition.passages import passages_of
from scriptid.recognition.routes import Route, RouteTable
from scriptid.recognition.settings import DocumentSettings
from scriptid.records import Page, Region, overlap
from scriptid.scripts import NO_TEXT
from scriptid.transcripts import TextLine, Transcript

SAME_PLACE = 0.3  # of an earlier line's box, which new lines must cover to replace it
NOBODY = "nobody"  # the reader of a page on which nothing was read


@dataclass(frozen=True, kw_only=True)
class Decision:
    # The page's transcript from now on. If it `needs_reading`, the lines are yet to come.
    transcript: Transcript
    needs_reading: bool = False
    is_new: bool = False  # the transcript is to be stored
    settings: DocumentSettings  # with the routes that this page takes
    gate: float  # the confidence that its text must have
    main_route: Route  # of its main script; the page fails if that is not installed
    left: frozenset[str]  # the work lists of those of its passages that no engine here reads


def decide(
    found: IndexedPage,
    earlier: Sequence[Transcript],
    settings: DocumentSettings,
    handwriting: Handwriting,
    *,
    engines: Collection[str],
    lacking: Collection[str],
) -> Decision:
    """Decide whether a page is to be read, or else which transcript it has from now on.

    `earlier` are its scan's transcripts that are not shown, `engines` the names of those that
    scriptid can run, and `lacking` the packages that are not installed.
    """
    page = found.page
    table = settings.table
    has_hand = page.handwritten or any(region.handwritten for region in found.regions)
    if has_hand and handwriting.is_tried_as_print:
        table = table.with_hands_as_print(engines)
    blocks = found.blocks()
    passages = [] if page.script == NO_TEXT else passages_of(page, blocks, table.find_reader)
    routes = [passage.route for passage in passages]
    not_run = [route for route in routes if route.runner not in engines]
    # A few lines that look handwritten are no reason to read a printed page again.
    fresh = _unread(found, table if page.handwritten else settings.table, settings.languages)
    usual_gate = gate.FOR_HANDWRITING if handwriting.is_likely else gate.FOR_PRINT
    decision = Decision(
        transcript=fresh,
        settings=replace(settings, table=table),
        gate=usual_gate if settings.min_confidence is None else settings.min_confidence,
        main_route=settings.table.find_reader(page.script or "", bool(page.handwritten), False),
        left=frozenset(route.list_name for route in not_run if not route.is_server),
    )
    kept: Transcript | None
    if len(not_run) == len(routes):
        empty = replace(fresh, reader=NOBODY, status="left out" if routes else "read")
        kept = _without_reading(found, earlier, empty)
    else:
        kept = _still_current(found, earlier, fresh, settings, lacking)
    if kept is None:
        return replace(decision, needs_reading=True, is_new=True)
    has_all_lines = kept.labels == fresh.labels or keys.is_current(kept, fresh.key, lacking)
    # The text of release 0.2 was published unjudged, and stays so until the user names a gate.
    may_judge = kept.gate is not None or settings.min_confidence is not None
    has_other_gate = kept.gate != decision.gate and bool(kept.lines or kept.withheld)
    if has_all_lines and may_judge and has_other_gate:
        kept = replace(gate.judged(kept, decision.gate), generation=fresh.generation)
    return replace(decision, transcript=kept, is_new=kept is not found.transcript)


def successor(found: IndexedPage) -> Transcript:
    """Return a copy of a page's transcript, one generation later, for a further route to add to."""
    assert found.transcript
    generation = found.transcript.generation + 1
    return replace(found.transcript, labels=_labels(found), generation=generation)


def _unread(found: IndexedPage, table: RouteTable, languages: Sequence[str]) -> Transcript:
    """Return the transcript that a new reading would have, as yet without lines."""
    regions = _regions(found)
    return Transcript(
        key=keys.reading_key(found.page, regions, table, languages),
        lines=(),
        labels=_labels(found),
        reader=keys.reader_key(found.page, regions, table, languages),
        generation=found.transcript.generation + 1 if found.transcript else 1,
    )


def _regions(found: IndexedPage) -> list[Region]:
    return [node.region for block in found.blocks() for node in block.with_descendants()]


def _labels(found: IndexedPage) -> str:
    return labels_of(found.page, [region for region in _regions(found) if region.level == "line"])


def _without_reading(
    found: IndexedPage, earlier: Sequence[Transcript], empty: Transcript
) -> Transcript:
    """Return the transcript of a page that is blank, or that no engine here reads any of."""
    shown = found.transcript
    if shown and shown.lines:
        return shown
    # Undoing a correction brings back the text that it made wrong.
    if again := next((t for t in earlier if t.lines and t.labels == empty.labels), None):
        return replace(again, generation=empty.generation)
    if shown and empty.status == "left out" and keys.attempts_for(found.page, shown):
        return shown
    if shown and (shown.key, shown.status) == (empty.key, empty.status):
        return shown
    return empty


def _still_current(
    found: IndexedPage,
    earlier: Sequence[Transcript],
    fresh: Transcript,
    settings: DocumentSettings,
    lacking: Collection[str],
) -> Transcript | None:
    """Return a transcript that makes a new reading needless, if the scan has one."""
    shown = found.transcript
    if shown and (
        keys.is_current(shown, fresh.key, lacking)
        or _stands_from_old_release(shown, fresh, settings, lacking)
        or _was_rescued(found.page, shown, settings.table)
    ):
        return shown
    for stored in earlier:
        if keys.is_current(stored, fresh.key, lacking):
            again = replace(stored, generation=fresh.generation, labels=fresh.labels)
            return with_earlier_lines(again, found)
    return None


def _was_rescued(page: Page, shown: Transcript, table: RouteTable) -> bool:
    """Say whether a route for unreadable pages gave this text. The first would only fail again."""
    readers = {route.reader for route in table.routes if route.unreadable}
    attempts = keys.attempts_for(page, shown)
    return bool(shown.lines) and any(a.reader in readers and not a.problem for a in attempts)


def _stands_from_old_release(
    shown: Transcript, fresh: Transcript, settings: DocumentSettings, lacking: Collection[str]
) -> bool:
    """Say whether this is text of release 0.2 that still stands.

    That release remembered no options, so its key cannot be checked. Its text stands until the page
    changes, an option is given, or a model that it lacked is installed.
    """
    is_old = shown.reader is None and bool(shown.lines) and not settings.is_chosen
    is_complete = all(name in lacking for name in keys.missing_for(shown))
    return is_old and is_complete and shown.labels == fresh.labels


def with_earlier_lines(new: Transcript, found: IndexedPage) -> Transcript:
    """Return a reading, with the page's earlier lines in the places where it has none as good.

    An earlier line where the model now finds no line is dropped if new lines cover it, or if its
    own engine made the new reading. Other engines' text is kept there, after the page's lines.
    """
    if found.transcript is None:
        return new
    attempts = [*keys.attempts_for(found.page, found.transcript), *new.attempts]
    new = replace(new, attempts=tuple(dict.fromkeys(attempts)))
    regions = {region.order: region for region in found.regions if region.level == "line"}
    engines = {line.engine for line in new.lines}
    read_again = {line.order: line for line in new.lines}
    unused_order = max([*regions, *read_again], default=-1) + 1
    kept: dict[int, TextLine] = {}
    for line in found.transcript.lines:
        region = line_under(line, regions)
        if region is None and (line.engine in engines or _is_covered(line, new.lines)):
            continue
        rival = read_again.get(region.order) if region else None
        if rival and not _is_worse(rival, line, new.gate):
            continue
        order = region.order if region and region.order not in kept else unused_order + len(kept)
        kept[order] = replace(line, order=order)
    if not kept:
        return new
    lines = read_again | kept
    return replace(
        new,
        lines=tuple(lines[order] for order in sorted(lines)),
        withheld=tuple(line for line in new.withheld if line.order not in lines),
        status="read",
    )


def _is_worse(new: TextLine, earlier: TextLine, least: float | None) -> bool:
    """Say whether a new line passed the gate only with its neighbours, and the earlier is surer."""
    if new.confidence is None or new.confidence >= (least or 0):
        return False
    return earlier.confidence is None or earlier.confidence > new.confidence


def _is_covered(line: TextLine, new_lines: Sequence[TextLine]) -> bool:
    covered = sum(overlap(line.box, other.box) for other in new_lines)
    return covered >= SAME_PLACE * max(line.width * line.height, 1)
