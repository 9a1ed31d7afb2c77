"""Decides whether a page's text is still what a new reading would give."""

from collections.abc import Collection, Iterable, Sequence

from scriptid.archive.references import digest
from scriptid.recognition.routes import RouteTable
from scriptid.records import Page, Region
from scriptid.transcripts import Attempt, Transcript

VERSION = 1  # Raise it with a change to `reading` that is worth reading every page again for.
_SEPARATOR = "|"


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
    """Return the engine, model and command of each route that a word of the page could take."""
    scripts = {page.script or "", *(s.script for s in page.scripts), *(r.script for r in regions)}
    # Each manner says whether text is handwritten, and whether it is vertical.
    manners = {(bool(r.handwritten), r.direction == "ttb") for r in regions}
    # On a page where no line was found, the page's own label chooses the route.
    manners = manners or {(False, False), (bool(page.handwritten), False)}
    routes = {table.find_reader(script, *manner) for script in scripts for manner in manners}
    return sorted({(route.engine, route.model, route.command) for route in routes})


def with_missing(key: str, missing: Iterable[str]) -> str:
    """Add to a key the packages that a reading lacked, so that it is stale once they are there."""
    return _SEPARATOR.join([key, *sorted(missing)])


def missing_for(transcript: Transcript) -> list[str]:
    """Return the packages that its reading would have used, had they been installed."""
    return transcript.key.split(_SEPARATOR)[1:]


def as_sent(page: Page) -> str:
    """Return the labels whose change makes a page worth sending on again."""
    return f"{page.rotation} {page.script}"


def attempts_for(page: Page, transcript: Transcript) -> tuple[Attempt, ...]:
    """Return the attempts that were made with the page as it is labelled now."""
    return tuple(attempt for attempt in transcript.attempts if attempt.page == as_sent(page))


def is_current(transcript: Transcript, key: str, lacking: Collection[str]) -> bool:
    """Say whether it was read with this key, and all that it lacked then is still `lacking`."""
    still_missing = [name for name in missing_for(transcript) if name in lacking]
    return transcript.key == with_missing(key, still_missing)
