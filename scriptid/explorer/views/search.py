"""Finds pages by their text, name, script, language and kind."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from scriptid.explorer.database import is_one_of, name_contains
from scriptid.explorer.languages import language_codes
from scriptid.explorer.paging import Screen, screen_of_few, screen_of_pages
from scriptid.explorer.site import CurrentSite, Site
from scriptid.index import sql
from scriptid.index.queries import statistics
from scriptid.index.queries.search import Hits, find_hits, has_text
from scriptid.index.queries.statistics import page_condition
from scriptid.scripts import parse_script

router = APIRouter()

# The SQL condition of each choice under "Kind"
KINDS = {
    "any": "true",
    "mixed": page_condition({"mixed": True}),
    "printed": page_condition({"handwritten": False}),
    **statistics.KINDS,
}
# The label of each choice under "Where", which says how a page must have the chosen script
ROLES = {"any": "Anywhere on the page", "main": "As main script", "exact": "Main, without variants"}
MOST_LINES = 5_000  # of a search for text, past which it must be narrowed


class SearchForm(BaseModel):
    """The fields of the search form. An empty one does not narrow the search."""

    text: str = ""
    partial: bool = False  # whether parts of words match the text
    name: str = ""  # any part of the path of a document or a file
    script: str = ""
    role: Literal["any", "main", "exact"] = "any"
    language: str = ""
    kind: str = Field("any", pattern=f"^({'|'.join(KINDS)})$")
    screen: int = Field(1, ge=1)


@router.get("/search")
def show_search(
    request: Request, site: CurrentSite, asked: Annotated[SearchForm, Query()]
) -> Response:
    """Show the search form as it was filled in, and a screen of the pages that match it."""
    script = parse_script(asked.script) if asked.script else None
    languages = language_codes(asked.language) if asked.language.strip() else None
    hits = None
    if asked.text.strip():
        hits = find_hits(
            site.store, asked.text, limit=MOST_LINES, language=languages, partial=asked.partial
        )
    screen = _matching_pages(site, asked, script, languages, hits)
    needs_text = bool(hits or languages)
    lacks_text = needs_text and not screen.total and not has_text(site.store)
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


def _matching_pages(
    site: Site,
    asked: SearchForm,
    script: str | None,
    languages: list[str] | None,
    hits: Hits | None,
) -> Screen:
    """Return the asked screen of the pages that meet the whole search.

    `hits` are the lines with the sought text, and are already limited to the `languages`.
    """
    has_name = name_contains(asked.name, "document", "source")
    conditions = [KINDS[asked.kind], has_name]
    if script and asked.role == "exact":
        conditions.append(is_one_of("script", script))
    elif script:
        conditions.append(page_condition({"script": script, "main": asked.role == "main"}))
    condition = " AND ".join(conditions)
    with site.connect() as database:
        # The summary cannot count pages by their text, language or name, so those are found first.
        if hits:
            pages = _with_hits(database, site, hits)
        elif languages:
            pages = _in_languages(database, site, languages)
        elif asked.name.strip():
            pages = site.pages_where(database, has_name)
        else:
            all_pages = partial(site.table, "pages")
            return screen_of_pages(database, "summary", all_pages, asked.screen, condition)
        return screen_of_few(database, pages, asked.screen, condition)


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
        CREATE TEMP TABLE in_language AS SELECT DISTINCT shard, page_id FROM {site.table("text")}
        WHERE language IN {codes} OR len([1 FOR word IN words IF word.language IN {codes}]) > 0
    """)
    shards = [
        shard for (shard,) in database.sql("SELECT DISTINCT shard FROM in_language").fetchall()
    ]
    return f"(FROM {site.table('pages', shards)} SEMI JOIN in_language USING (page_id))"
