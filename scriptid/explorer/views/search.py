"""Finds pages by their text, name, script, language and kind."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from scriptid.explorer.languages import language_codes
from scriptid.explorer.paging import Screen, name_contains, screen_of_few, screen_of_pages
from scriptid.explorer.site import Site, TheSite, is_one_of
from scriptid.index import sql
from scriptid.index.queries import statistics
from scriptid.index.queries.search import Hits, find_hits, has_text
from scriptid.index.queries.statistics import page_condition
from scriptid.scripts import parse_script

router = APIRouter()

KINDS = {
    "any": "true",
    "mixed": page_condition({"mixed": True}),
    "printed": page_condition({"handwritten": False}),
    **statistics.KINDS,
}
ROLES = {"any": "Anywhere on the page", "main": "As main script", "exact": "Main, without variants"}
MOST_LINES = 5_000  # of a search for text, past which it must be narrowed


class Search(BaseModel):
    text: str = ""
    partial: bool = False
    name: str = ""
    script: str = ""
    role: Literal["any", "main", "exact"] = "any"
    language: str = ""
    kind: str = Field("any", pattern=f"^({'|'.join(KINDS)})$")
    screen: int = Field(1, ge=1)


@router.get("/search")
def search(request: Request, site: TheSite, asked: Annotated[Search, Query()]) -> Response:
    script = parse_script(asked.script) if asked.script else None
    languages = language_codes(asked.language) if asked.language.strip() else None
    hits = None
    if asked.text.strip():
        hits = find_hits(
            site.store, asked.text, limit=MOST_LINES, language=languages, partial=asked.partial
        )
    screen = _screen(site, asked, script, languages, hits)
    lacks_text = bool((hits or languages) and not screen.total and not has_text(site.store))
    return site.show(
        request,
        "search",
        asked=asked,
        screen=screen,
        hits=hits,
        kinds=KINDS,
        roles=ROLES,
        chosen=script,
        lacks_text=lacks_text,
    )


def _screen(
    site: Site, asked: Search, script: str | None, languages: list[str] | None, hits: Hits | None
) -> Screen:
    named = name_contains(asked.name, "document", "source")
    wanted = [KINDS[asked.kind], named]
    if script and asked.role == "exact":
        wanted.append(is_one_of("script", script))
    elif script:
        wanted.append(page_condition({"script": script, "main": asked.role == "main"}))
    condition = " AND ".join(wanted)
    with site.connect() as database:
        if hits:
            pages = _with_hits(database, site, hits)
        elif languages:
            pages = _in_languages(database, site, languages)
        elif asked.name.strip():
            pages = site.pages_where(database, named)
        else:
            every = partial(site.table, "pages")
            return screen_of_pages(database, "summary", every, condition, asked.screen)
        return screen_of_few(database, pages, condition, asked.screen)


def _with_hits(database: sql.Database, site: Site, hits: Hits) -> str:
    """Return the SQL of the pages that have hits, each with the first as its `snippet`."""
    database.register("hits", hits.rows)
    return f"""(
        FROM {site.table("pages", hits.rows["shard"].unique().to_pylist())} JOIN (
            SELECT page_id, arg_min(text, "order") AS snippet, count(*) AS hits
            FROM hits GROUP BY page_id
        ) USING (page_id)
    )"""


def _in_languages(database: sql.Database, site: Site, languages: list[str]) -> str:
    """Return the SQL of the pages that have a line or a word in one of these languages."""
    codes = sql.literals(languages)
    database.execute(f"""
        CREATE TEMP TABLE spoken AS SELECT DISTINCT shard, page_id FROM {site.table("text")}
        WHERE language IN {codes} OR len([1 FOR word IN words IF word.language IN {codes}]) > 0
    """)
    shards = [shard for (shard,) in database.sql("SELECT DISTINCT shard FROM spoken").fetchall()]
    return f"(FROM {site.table('pages', shards)} SEMI JOIN spoken USING (page_id))"
