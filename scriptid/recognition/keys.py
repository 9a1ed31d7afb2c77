"""Decides whether a page's text is still what a new reading would give."""

from collections.abc import Collection, Iterable, Sequence

from scriptid.archive.references import digest
from scriptid.recognition.routes import RouteTable
from scriptid.records import Page, Region
from scriptid.transcripts import Attempt, Transcript

VERSION = 1  # Raise it with a change to `reading` that is worth reading every page again for.
_PART = "|"


def reading_key(
    page: Page, regions: Sequence[Region], table: RouteTable, languages: Sequence[str]
) -> str:
    """Return a digest of what decides a scan's text. Names and confidences are no part of it."""
    shapes = [
        (r.level, r.order, r.parent, r.box, r.angle, r.script, bool(r.handwritten), r.direction)
        for r in regions
    ]
    engines = _engines(page, regions, table)
    return digest([VERSION, page.rotation, page.script, shapes, engines, tuple(languages)])


def reader_key(
    page: Page, regions: Sequence[Region], table: RouteTable, languages: Sequence[str]
) -> str:
    """Return a digest of what reads a scan. It keeps one transcript for each."""
    return digest([_engines(page, regions, table), tuple(languages)])


def _engines(page: Page, regions: Sequence[Region], table: RouteTable) -> list[tuple[object, ...]]:
    scripts = {page.script or "", *(s.script for s in page.scripts), *(r.script for r in regions)}
    manners = {(bool(r.handwritten), r.direction == "ttb") for r in regions}
    # On a page where no line was found, the page's own label chooses the route.
    manners = manners or {(False, False), (bool(page.handwritten), False)}
    routes = {table.find_reader(script, *manner) for script in scripts for manner in manners}
    return sorted({(route.engine, route.model, route.command) for route in routes})


def with_missing(key: str, missing: Iterable[str]) -> str:
    """A transcript's key also names what was not installed, as that changes its text when it is."""
    return _PART.join([key, *sorted(missing)])


def missing_for(transcript: Transcript) -> list[str]:
    return transcript.key.split(_PART)[1:]


def as_sent(page: Page) -> str:
    """Return the labels whose change makes a page worth sending on again."""
    return f"{page.rotation} {page.script}"


def attempts_for(page: Page, transcript: Transcript) -> tuple[Attempt, ...]:
    """Return the attempts that were made with the page as it is labelled now."""
    return tuple(attempt for attempt in transcript.attempts if attempt.page == as_sent(page))


def is_current(transcript: Transcript, key: str, lacking: Collection[str]) -> bool:
    return transcript.key == with_missing(key, (m for m in missing_for(transcript) if m in lacking))
