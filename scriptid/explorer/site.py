"""What all views share: the index, the colours and the templates."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Query, Request, Response
from fastapi.templating import Jinja2Templates

from scriptid.assessment.wording import count_in_words, rate_in_words
from scriptid.errors import UsageError
from scriptid.explorer.languages import language_name
from scriptid.explorer.palette import Palette, name_of
from scriptid.explorer.queues import Claims
from scriptid.explorer.summaries import Summary, changes_summary, pages_summary
from scriptid.index import sql
from scriptid.index.manifest import open_index
from scriptid.index.queries.statistics import main_scripts
from scriptid.scripts import all_scripts
from scriptid.storage.store import Location

Row = dict[str, Any]

PAIRS_KEPT = 3  # of models, whose changes stay in memory


class NotFound(UsageError):
    """The index has no such page or document."""


class Site:
    def __init__(self, index: Location) -> None:
        self.store, manifest = open_index(index)
        self.claims = Claims()
        self._summary = Summary(self.store, pages_summary)
        self.changes = lru_cache(PAIRS_KEPT)(self._changes)
        with self.connect() as database:
            found = main_scripts(database, "summary", weight="n")
        self.palette = Palette([each.script for each in found if each.script])
        self.templates = Jinja2Templates(Path(__file__).with_name("templates"))
        self.templates.env.filters.update(
            colour=self.palette.colour,
            name=name_of,
            language=language_name,
            number="{:,}".format,
            rate=rate_in_words,
            estimate=count_in_words,
        )
        self.templates.env.globals.update(
            archive=manifest.archive or "",
            palette=self.palette,
            link=link,
            changed=changed,
            all_scripts=all_scripts(),
        )

    def _changes(self, old: str, new: str) -> Summary:
        return Summary(self.store, partial(changes_summary, old, new))

    def table(self, name: str, shards: Iterable[int] | None = None) -> str:
        return sql.sharded(self.store, name, shards)

    def rows(self, statement: str) -> list[Row]:
        with sql.connect(self.store) as database:
            return rows(database, statement)

    def summarised(self, statement: str) -> list[Row]:
        with self.connect() as database:
            return rows(database, statement)

    @contextmanager
    def connect(self) -> Iterator[sql.Database]:
        """Open the index, with the `summary` of its pages as they are now."""
        with sql.connect(self.store) as database:
            database.register("summary", self._summary.rows())
            yield database

    def pages_where(self, database: sql.Database, condition: str) -> str:
        """Return the SQL of the pages that meet a condition, which reads only their shards."""
        shards = database.sql(f"SELECT DISTINCT shard FROM summary WHERE {condition}").fetchall()
        return f"(FROM {self.table('pages', (n for (n,) in shards))} WHERE {condition})"

    def show(self, request: Request, view: str, status: int = 200, **values: Any) -> Response:
        return self.templates.TemplateResponse(request, f"{view}.html", values, status)


def rows(database: sql.Database, statement: str) -> list[Row]:
    return database.sql(statement).to_arrow_table().to_pylist()


def is_one_of(column: str, *texts: str) -> str:
    return f"{column} IN {sql.literals(texts)}"


def link(path: str, **values: object) -> str:
    return f"{path}?{urlencode({name: v for name, v in values.items() if v not in (None, '')})}"


def changed(request: Request, **values: object) -> str:
    """Return this view's address with some values changed. The token is never part of one."""
    return link(request.url.path, **{**request.query_params, **values, "token": None})


def _site(request: Request) -> Site:
    return request.app.state.site


TheSite = Annotated[Site, Depends(_site)]
Number = Annotated[int, Query(ge=1, lt=2**31)]
