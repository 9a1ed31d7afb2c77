"""Finds pages by their text, name, script, language and kind."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from iso639 import Lang, is_language
from pydantic import BaseModel, Field

from scriptid.errors import UsageError
from scriptid.explorer.paging import name_contains, screen_of_few, screen_of_pages
from scriptid.explorer.site import Site, TheSite, is_one_of
from scriptid.index import sql
from scriptid.index.queries.filters import Filters, conditions
from scriptid.index.queries.search import Hits, find_hits, has_text
from scriptid.scripts import parse_script

router = APIRouter()

KINDS: dict[str, Filters] = {
    "any": {},
    "mixed": {"mixed": True},
    "doubtful": {"doubtful": True},
    "handwritten": {"handwritten": True},
    "printed": {"handwritten": False},
    "failed": {"failed": True},
}
ROLES = {"any": "Anywhere on the page", "main": "As main script", "exact": "Main, without variants"}
MOST_LINES = 5_000  # of a search for text, past which it must be narrowed


class Search(BaseModel):
    text: str = ""
    name: str = ""
    script: str = ""
    role: Literal["any", "main", "exact"] = "any"
    language: str = ""
    kind: Literal["any", "mixed", "doubtful", "handwritten", "printed", "failed"] = "any"
    screen: int = Field(1, ge=1)


@router.get("/search")
def search(request: Request, site: TheSite, asked: Annotated[Search, Query()]) -> Response:
    script = asked.script and parse_script(asked.script)
    language = asked.language.strip() and _language_code(asked.language.strip())
    wanted = [condition_of_kind(asked.kind)]
    if script and asked.role == "exact":
        wanted.append(is_one_of("script", script))
    elif script:
        wanted += conditions("page", {"script": script, "main": asked.role == "main"}, "")
    hits, named = None, name_contains(asked.name, "document", "source")
    if asked.text.strip():
        hits = find_hits(site.store, asked.text, limit=MOST_LINES, language=language or None)
    elif language:
        wanted.append(f"len([a FOR a IN text_amounts IF {is_one_of('a.language', language)}]) > 0")
    condition, every = " AND ".join([*wanted, named]), partial(site.table, "pages")
    with site.connect() as database:
        if hits:
            screen = screen_of_few(
                database, _with_hits(database, site, hits), condition, asked.screen
            )
        elif asked.name.strip():
            screen = screen_of_few(
                database, site.pages_where(database, named), condition, asked.screen
            )
        else:
            screen = screen_of_pages(database, "summary", every, condition, asked.screen)
    lacks_text = bool((hits or language) and not screen.total and not has_text(site.store))
    options = {"kinds": KINDS, "roles": ROLES, "chosen": script, "lacks_text": lacks_text}
    return site.show(request, "search", 200, asked=asked, screen=screen, hits=hits, **options)


def condition_of_kind(kind: str) -> str:
    return " AND ".join(conditions("page", KINDS[kind], "")) or "true"


def _with_hits(database: sql.Database, site: Site, hits: Hits) -> str:
    """Return the SQL of the pages that have hits, each with the first as its `snippet`."""
    database.register("hits", hits.rows)
    return f"""(
        FROM {site.table("pages", hits.rows["shard"].unique().to_pylist())} JOIN (
            SELECT page_id, arg_min(text, "order") AS snippet, count(*) AS hits
            FROM hits GROUP BY page_id
        ) USING (page_id)
    )"""


def _language_code(name: str) -> str:
    for form in (name.lower(), name.title()):
        if is_language(form) and (code := Lang(form).pt3):
            return code
    raise UsageError(f"There is no language named {name!r}. Try a name or a code: Hindi, hin, hi.")
