"""Joins the views, the guard and the error pages."""

import logging
import re
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from scriptid.errors import ScriptidError, UsageError
from scriptid.explorer.access import guard, home_of
from scriptid.explorer.site import NotFound, Site
from scriptid.explorer.views import (
    accuracy,
    changes,
    documents,
    images,
    overview,
    page,
    review,
    search,
)
from scriptid.index.corrections.editing import StaleCorrection
from scriptid.storage.store import Location

logger = logging.getLogger(__name__)

STATUSES = {NotFound: 404, StaleCorrection: 409, UsageError: 400}


def create_app(index: Location, token: str | None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.site = site = Site(index)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for view in (overview, documents, search, changes, page, review, accuracy, images):
        app.include_router(view.router)

    def refuse(request: Request, status: int, cause: str, view: str = "refusal") -> Response:
        """The page's own scripts get the bare cause, and show it where it belongs."""
        if re.match("(/[^/]+)?/(api|images)/", request.url.path):
            return Response(cause, status, media_type="text/plain")
        return site.show(request, view, status, cause=cause)

    def explain(request: Request, error: Exception) -> Response:
        return refuse(request, *_cause(error), "error")

    for kind in (ScriptidError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, explain)
    site.templates.env.globals.update(form_token=guard(app, token, refuse), home=home_of(token))
    return app


def _cause(error: Exception) -> tuple[int, str]:
    if isinstance(error, ScriptidError):
        return STATUSES.get(type(error), 503), str(error)
    if isinstance(error, RequestValidationError):
        faults = "; ".join(f"{each['loc'][-1]}: {each['msg'].lower()}" for each in error.errors())
        return 400, f"This address cannot be used ({faults})."
    if isinstance(error, HTTPException):
        return (
            error.status_code,
            f"There is nothing to show at this address: {error.detail.lower()}.",
        )
    logger.error("The web page met an unexpected error", exc_info=error)
    return 500, f"An unexpected {type(error).__name__} stopped this view: {error}"
