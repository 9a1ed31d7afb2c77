"""Documents with their answers and strips, and corrections for a range of pages."""

import hashlib
from collections import Counter, defaultdict
from functools import partial
from itertools import groupby

from fastapi import APIRouter, Request, Response

from scriptid.explorer.paging import NATURAL, Screen, among, name_contains, screen_of_few
from scriptid.explorer.site import NotFound, Number, Row, TheSite, is_one_of, rows
from scriptid.explorer.views.page import Step
from scriptid.index import sql
from scriptid.index.corrections.editing import Corrected, StaleCorrection
from scriptid.index.queries.documents import documents as answers
from scriptid.pipeline.correcting import correct, page_numbers

router = APIRouter()

DOCUMENTS = 20


class RangeCorrection(Step):
    document: str
    pages: str
    version: str


@router.get("/documents")
def documents(request: Request, site: TheSite, name: str = "", screen: Number = 1) -> Response:
    with site.connect() as database:
        database.execute(f"""
            CREATE TEMP TABLE named AS SELECT document, list(shard) AS shards
            FROM (SELECT DISTINCT document, shard FROM summary)
            GROUP BY document HAVING {name_contains(name, "document")}
        """)
        [(total,)] = database.sql("SELECT count(*) FROM named").fetchall()
        number = min(screen, Screen([], total, screen, DOCUMENTS).last)
        order = f"ORDER BY {NATURAL} LIMIT {DOCUMENTS} OFFSET {(number - 1) * DOCUMENTS}"
        found = rows(database, f"FROM named {order}")
        shown = _described(database, among(partial(site.table, "pages"), found)) if found else []
    return site.show(
        request, "documents", screen=Screen(shown, total, number, DOCUMENTS), name=name
    )


@router.get("/document")
def document(request: Request, site: TheSite, document: str, screen: Number = 1) -> Response:
    with site.connect() as database:
        pages = site.pages_where(database, is_one_of("document", document))
        if not (found := _described(database, pages)):
            raise NotFound(f"The index has no document {document!r}.")
        cards = screen_of_few(database, "chosen", "true", screen)
        version = _version(_as_seen(database, "chosen"))
    return site.show(request, "document", document=found[0], screen=cards, version=version)


@router.post("/api/range")
def correct_range(site: TheSite, said: RangeCorrection) -> Corrected:
    with site.connect() as database:
        seen = _as_seen(database, site.pages_where(database, is_one_of("document", said.document)))
    if _version(seen) != said.version:
        raise StaleCorrection(
            "This document has changed since you opened it: a run or another person has been at "
            "its pages. Reload it, and look again."
        )
    numbers = page_numbers(said.pages)
    named = [page for page in seen if page["page"] in numbers]
    return correct(site.store.url, said.document, said.pages, seen=named, **said.arguments())


def _as_seen(database: sql.Database, pages: str) -> list[Row]:
    columns = "page, page_id, content, revision, corrected"
    return rows(database, f"SELECT {columns} FROM {pages} ORDER BY page")


def _version(pages: list[Row]) -> str:
    return hashlib.sha256(repr(pages).encode()).hexdigest()[:16]


def _described(database: sql.Database, pages: str) -> list[Row]:
    """Return the answers of some documents, whose pages stay in the table `chosen`."""
    database.execute(f"CREATE TEMP TABLE chosen AS FROM {pages}")
    labels = database.sql("SELECT document, page, script FROM chosen ORDER BY document, page")
    strips = {
        name: _strip([row[1:] for row in own])
        for name, own in groupby(labels.fetchall(), lambda row: row[0])
    }
    found = rows(database, f"FROM {answers('chosen')} ORDER BY {NATURAL}")
    return [row | strips[row["document"]] for row in found]


def _strip(pages: list[tuple[int, str | None]]) -> Row:
    """Return an SVG path for each main script, one unit a page. The rarest is drawn last."""
    runs: list[tuple[str | None, int, int]] = []  # a script, its first page and its length
    for number, script in pages:
        last_script, first, length = runs[-1] if runs else (None, 0, 0)
        if runs and script == last_script and number == first + length:
            runs[-1] = script, first, length + 1
        else:
            runs.append((script, number, 1))
    paths = defaultdict[str | None, str](str)
    for script, first, length in runs:
        paths[script] += f"M{first - 1} 0h{length}v1h-{length}z"
    counts = Counter(script for _, script in pages)
    strip = [(script, count, paths[script]) for script, count in counts.most_common()]
    return {"strip": strip, "last_page": pages[-1][0]}
