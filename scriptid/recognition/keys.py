"""Decides whether a page's text is still what a new reading would give."""

from collections.abc import Collection, Iterable, Sequence

from scriptid.archive.references import digest
from scriptid.recognition.routes import RouteTable
from scriptid.records import Page, Region
from scriptid.transcripts import Transcript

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
    scripts = {page.script or "", *(s.script for s in page.scripts), *(r.script for r in regions)}
    manners = {(bool(r.handwritten), r.direction == "ttb") for r in regions} or {(False, False)}
    routes = {table.find_reader(script, *manner) for script in scripts for manner in manners}
    engines = sorted({(route.engine, route.model, route.command) for route in routes})
    return digest([VERSION, page.rotation, page.script, shapes, engines, tuple(languages)])


def with_missing(key: str, missing: Iterable[str]) -> str:
    """A transcript's key also names what was not installed, as that changes its text when it is."""
    return _PART.join([key, *sorted(missing)])


def missing_for(transcript: Transcript) -> list[str]:
    return transcript.key.split(_PART)[1:]


def is_current(transcript: Transcript, key: str, lacking: Collection[str]) -> bool:
    return transcript.key == with_missing(key, (m for m in missing_for(transcript) if m in lacking))
