"""The list of documents, one document's pages, and corrections for a range of pages."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter

from fastapi import APIRouter, Request, Response

from scriptid.explorer.database import Row, is_one_of, name_contains, rows
from scriptid.explorer.paging import (
    NATURAL_ORDER,
    Screen,
    last_screen,
    pages_of_documents,
    screen_of_few,
)
from scriptid.explorer.site import CurrentSite, NotFound, ScreenNumber
from scriptid.explorer.views.forms import RangeStep
from scriptid.index import sql
from scriptid.index.editing.steps import Corrected, StaleCorrection
from scriptid.index.queries.documents import documents
from scriptid.pipeline.correcting import correct, page_numbers

router = APIRouter()

DOCUMENTS_A_SCREEN = 20


@dataclass
class _PageRange:
    """Consecutive pages with one main script."""

    script: str | None
    first: int
    length: int


@router.get("/documents")
def show_documents(
    request: Request, site: CurrentSite, name: str = "", screen: ScreenNumber = 1
) -> Response:
    """Show a screen of the documents whose path contains `name`."""
    with site.connect() as database:
        database.execute(f"""
            CREATE TEMP TABLE named AS SELECT document, list(shard) AS shards
            FROM (SELECT DISTINCT document, shard FROM summary)
            GROUP BY document HAVING {name_contains(name, "document")}
        """)
        [(total,)] = database.sql("SELECT count(*) FROM named").fetchall()
        number = min(screen, last_screen(total, DOCUMENTS_A_SCREEN))
        start = (number - 1) * DOCUMENTS_A_SCREEN
        shown = rows(
            database,
            f"FROM named ORDER BY {NATURAL_ORDER} LIMIT {DOCUMENTS_A_SCREEN} OFFSET {start}",
        )
        if shown:
            pages = pages_of_documents(partial(site.table, "pages"), shown)
            database.execute(f"CREATE TEMP TABLE chosen AS FROM {pages}")
            shown = _described(database, "chosen")
    listing = Screen(shown, total, number, DOCUMENTS_A_SCREEN)
    return site.show(request, "documents", screen=listing, name=name)


@router.get("/document")
def show_document(
    request: Request, site: CurrentSite, document: str, screen: ScreenNumber = 1
) -> Response:
    """Show a document's scripts, the form that corrects a range, and a screen of its pages."""
    with site.connect() as database:
        pages = site.pages_where(database, is_one_of("document", document))
        database.execute(f"CREATE TEMP TABLE chosen AS FROM {pages}")
        described = _described(database, "chosen")
        if not described:
            raise NotFound(f"The index has no document {document!r}.")
        cards = screen_of_few(database, "chosen", screen)
        version = _version(_page_states(database, "chosen"))
    return site.show(request, "document", document=described[0], screen=cards, version=version)


@router.post("/api/range")
def correct_range(site: CurrentSite, step: RangeStep) -> Corrected:
    """Store a step on a range of pages, unless the document has changed since it was shown."""
    with site.connect() as database:
        pages = site.pages_where(database, is_one_of("document", step.document))
        states = _page_states(database, pages)
    if _version(states) != step.version:
        raise StaleCorrection(
            "This document has changed since you opened it: a run or another person has been at "
            "its pages. Reload it, and look again."
        )
    numbers = page_numbers(step.pages)
    in_range = [state for state in states if state["page"] in numbers]
    return correct(site.store.url, step.document, step.pages, seen=in_range, **step.arguments())


def _page_states(database: sql.Database, pages: str) -> list[Row]:
    """Return for each page the columns that change when it is rescanned, moved or corrected."""
    columns = "page, page_id, content, revision, corrected"
    return rows(database, f"SELECT {columns} FROM {pages} ORDER BY page")


def _version(page_states: list[Row]) -> str:
    """Return a short digest, by which the browser says what state of a document it has seen."""
    return hashlib.sha256(repr(page_states).encode()).hexdigest()[:16]


def _described(database: sql.Database, pages: str) -> list[Row]:
    """Return the row of `documents`, with its strip, for each document in a table of `pages`."""
    labels = database.sql(f"SELECT document, page, script FROM {pages} ORDER BY document, page")
    strips = {
        document: _strip([(page, script) for _, page, script in its_labels])
        for document, its_labels in groupby(labels.fetchall(), itemgetter(0))
    }
    described = rows(database, f"FROM {documents(pages)} ORDER BY {NATURAL_ORDER}")
    return [row | strips[row["document"]] for row in described]


def _strip(pages: list[tuple[int, str | None]]) -> Row:
    """Return the bar that shows a document's pages from left to right, coloured by main script.

    `pages` has each one's number and script, in order. The `strip` has for each script its count of
    pages and an SVG path, in which a page is one unit square. The rarest comes last, so it is drawn
    on top.
    """
    runs: list[_PageRange] = []
    for number, script in pages:
        if runs and runs[-1].script == script and runs[-1].first + runs[-1].length == number:
            runs[-1].length += 1
        else:
            runs.append(_PageRange(script, first=number, length=1))
    paths = defaultdict[str | None, str](str)
    for run in runs:
        paths[run.script] += f"M{run.first - 1} 0h{run.length}v1h-{run.length}z"
    counts = Counter(script for _, script in pages)
    last_page, _ = pages[-1]
    return {
        "strip": [(script, count, paths[script]) for script, count in counts.most_common()],
        "last_page": last_page,
    }
