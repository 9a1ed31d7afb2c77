"""The web page's addresses."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Query, Request, Response
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates
from pydantic import BaseModel

from scriptid.errors import ScriptidError, UsageError
from scriptid.explorer import images, views
from scriptid.explorer.guards import guard
from scriptid.explorer.palette import choices_for, colour
from scriptid.index.manifest import open_index
from scriptid.index.queries.filters import Filters
from scriptid.pipeline.correcting import correct
from scriptid.pipeline.sources import archive_of
from scriptid.scripts import NAMES, english_name
from scriptid.storage.store import Location

HERE = Path(__file__).parent
KINDS: dict[str, Filters] = {
    "any": {},
    "mixed": {"mixed": True},
    "doubtful": {"doubtful": True},
    "handwritten": {"handwritten": True},
    "printed": {"handwritten": False},
    "failed": {"failed": True},
}
Number = Annotated[int, Query(ge=0, lt=2**31)]


class Correction(BaseModel):
    document: str
    page: int
    script: str | None
    line: int | None = None


def create_app(index: Location) -> FastAPI:
    store, manifest = open_index(index)
    archive, rows = archive_of(manifest), views.Views(store)
    app = FastAPI(openapi_url=None)
    app.mount("/static", StaticFiles(directory=HERE / "static"))
    templates = Jinja2Templates(HERE / "templates")
    templates.env.filters.update(colour=colour, name=_name, number="{:,}".format)
    templates.env.globals.update(token=guard(app), archive=archive.url, views=views, scripts=NAMES)
    templates.env.globals.update(choices_for=choices_for, kinds=KINDS)

    def show(request: Request, view: str, status: int = 200, **values: Any) -> Response:
        return templates.TemplateResponse(request, f"{view}.html", values, status)

    @app.exception_handler(ScriptidError)
    def explain(request: Request, error: ScriptidError) -> Response:
        status = 404 if isinstance(error, UsageError) else 503
        if request.method == "POST":
            return Response(str(error), status, media_type="text/plain")
        return show(request, "error", status, error=error)

    @app.get("/")
    def overview(request: Request) -> Response:
        return show(request, "overview", rows=rows.overview())

    @app.get("/documents")
    def documents(request: Request, name: str = "", start: Number = 0) -> Response:
        return show(request, "documents", rows=rows.documents(name, start), name=name, start=start)

    @app.get("/search")
    def search(
        request: Request,
        script: str = "",
        kind: str = "any",
        main: bool = False,
        name: str = "",
        document: str | None = None,
        start: Number = 0,
    ) -> Response:
        filters = KINDS.get(kind, {}).copy()
        filters.update({"script": script or None, "main": main and bool(script)})
        asked = {"script": script, "kind": kind, "main": main, "name": name, "start": start}
        strips = [] if document is None else rows.document(document)
        found = rows.search(filters, name, document, start)
        return show(request, "search", 200, rows=found, strips=strips, **asked)

    @app.get("/page")
    def page(request: Request, document: str, page: Number) -> Response:
        return show(request, "page", page=rows.page(document, page))

    @app.get("/review")
    def review(request: Request, start: Number = 0) -> Response:
        waiting, page = rows.doubtful(start)
        return show(request, "review", waiting=waiting, page=page, start=start)

    @app.get("/changes")
    def changes(request: Request, start: Number = 0) -> Response:
        moves, pages = rows.changes(start)
        return show(request, "changes", moves=moves, rows=pages, start=start)

    @app.get("/image/{size}/{shard}/{page_id}")
    def image(size: Literal["thumbnail", "page"], shard: int, page_id: str) -> Response:
        picture = images.picture(store, archive, shard, page_id, size)
        return Response(picture, media_type="image/jpeg")

    @app.post("/corrections", status_code=204)
    def corrections(said: Correction) -> None:
        correct(store.url, said.document, said.page, said.script, line=said.line)

    return app


def _name(script: str | None) -> str:
    return english_name(script) if script else "Failed"
