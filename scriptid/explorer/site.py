"""What all views share: the index, the colours and the templates."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Query, Request, Response
from fastapi.templating import Jinja2Templates

from scriptid.assessment.wording import count_in_words, counted, rate_in_words
from scriptid.errors import UsageError
from scriptid.explorer.database import Row, rows
from scriptid.explorer.languages import language_name
from scriptid.explorer.palette import Palette, script_label
from scriptid.explorer.queues import Reservations
from scriptid.explorer.summaries import SummaryTable, changes_summary, pages_summary
from scriptid.index import sql
from scriptid.index.manifest import open_index
from scriptid.index.queries.statistics import MainScript, main_scripts
from scriptid.scripts import all_scripts
from scriptid.storage.store import Location

COMPARISONS_KEPT = 3  # pairs of models whose changes stay in memory


class NotFound(UsageError):
    """The index has no such page or document."""


class Site:
    """One served index, with what is kept about it between requests."""

    def __init__(self, index: Location) -> None:
        self.store, manifest = open_index(index)
        self.reservations = Reservations()
        self._summary = SummaryTable(self.store, pages_summary)
        self.changes = lru_cache(COMPARISONS_KEPT)(self._changes)
        self.palette = Palette([each.script for each in self.main_scripts() if each.script])
        self.templates = _templates(self.palette, manifest.archive or "")

    @contextmanager
    def connect(self) -> Iterator[sql.Database]:
        """Open the index, with a table `summary` of its pages as they are now: see `summaries`."""
        with sql.connect(self.store) as database:
            database.register("summary", self._summary.rows())
            yield database

    def table(self, name: str, shards: Iterable[int] | None = None) -> str:
        """Return the SQL of one of the index's tables, with a column `shard`."""
        return sql.sharded(self.store, name, shards)

    def rows(self, statement: str) -> list[Row]:
        """Run a query that does not use `summary`, which spares checking that it is up to date."""
        with sql.connect(self.store) as database:
            return rows(database, statement)

    def pages_where(self, database: sql.Database, condition: str) -> str:
        """Return SQL for the pages that meet a condition, which reads only shards that have any.

        `database` must come from `connect`, and the condition must use only columns of `summary`.
        """
        found = database.sql(f"SELECT DISTINCT shard FROM summary WHERE {condition}").fetchall()
        shards = [shard for (shard,) in found]
        return f"(FROM {self.table('pages', shards)} WHERE {condition})"

    def main_scripts(self) -> list[MainScript]:
        """Count the pages by their main script, the commonest first."""
        with self.connect() as database:
            return main_scripts(database, "summary", weight="page_count")

    def show(self, request: Request, template: str, status: int = 200, **values: Any) -> Response:
        """Answer with a template, named without its suffix, that is filled with `values`."""
        return self.templates.TemplateResponse(request, f"{template}.html", values, status)

    def _changes(self, old: str, new: str) -> SummaryTable:
        """Return the table of what changes between two models. `changes` is this with a cache."""
        return SummaryTable(self.store, partial(changes_summary, old, new))


def _templates(palette: Palette, archive: str) -> Jinja2Templates:
    """Return the templates, with the filters and values that they all may use."""
    templates = Jinja2Templates(Path(__file__).with_name("templates"))
    templates.env.filters.update(
        colour=palette.colour,
        name=script_label,
        language=language_name,
        number="{:,}".format,
        rate=rate_in_words,
        estimate=count_in_words,
    )
    templates.env.globals.update(
        archive=archive,
        palette=palette,
        counted=counted,
        link=link,
        link_with=link_with,
        all_scripts=all_scripts(),
    )
    return templates


def link(path: str, **values: object) -> str:
    """Return an address with a query, in which values that are None or empty are left out."""
    given = {name: value for name, value in values.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}"


def link_with(request: Request, **values: object) -> str:
    """Return the requested address with some values changed, and without the access token."""
    return link(request.url.path, **{**request.query_params, **values, "token": None})


def _site(request: Request) -> Site:
    return request.app.state.site


# Types for a view's parameters, which FastAPI fills in
CurrentSite = Annotated[Site, Depends(_site)]
ScreenNumber = Annotated[int, Query(ge=1, lt=2**31)]
