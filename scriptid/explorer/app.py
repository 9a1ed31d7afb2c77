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
from scriptid.index.editing.steps import StaleCorrection
from scriptid.storage.store import Location

logger = logging.getLogger(__name__)

STATUSES = {NotFound: 404, StaleCorrection: 409, UsageError: 400}  # any other error of ours is 503
_FETCHED_BY_JAVASCRIPT = re.compile("(/[^/]+)?/(api|images)/")  # with or without the token's path


def create_app(index: Location, token: str | None) -> FastAPI:
    """Return the web page of an index. With a `token`, it admits only those who have that."""
    app = FastAPI(openapi_url=None)
    site = Site(index)
    app.state.site = site
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for view in (overview, documents, search, changes, page, review, accuracy, images):
        app.include_router(view.router)

    def refuse(request: Request, status: int, cause: str, template: str = "refusal") -> Response:
        """Answer with an error page. JavaScript gets the bare cause, to show where it belongs."""
        if _FETCHED_BY_JAVASCRIPT.match(request.url.path):
            return Response(cause, status, media_type="text/plain")
        return site.show(request, template, status, cause=cause)

    def explain(request: Request, error: Exception) -> Response:
        status, cause = _status_and_cause(error)
        return refuse(request, status, cause, template="error")

    for kind in (ScriptidError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, explain)
    form_token = guard(app, token, refuse)
    site.templates.env.globals.update(form_token=form_token, home=home_of(token))
    return app


def _status_and_cause(error: Exception) -> tuple[int, str]:
    """Return the HTTP status for an error, and the message to show. An unexpected one is logged."""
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
