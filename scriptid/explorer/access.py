"""Keeps the page from other accounts on the machine, and from other sites in the user's browser.

There are two secrets. The access token is in the link that `serve` prints, and then in a cookie.
The form token is in each page, and must come with every change, so another site cannot forge one.
"""

import hashlib
import secrets
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response

CONTENT_POLICY = (
    "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'; "
    # Scripts' colours are inline styles, and OpenSeadragon needs the rest.
    "style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; worker-src blob:"
)
HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
# A site whose name is made to resolve to this machine would otherwise count as the page's own.
HOSTS = {"127.0.0.1", "localhost"}
COOKIE = "scriptid"

Refuse = Callable[[Request, int, str], Response]  # makes the answer for a status and its cause


def home_of(token: str | None) -> str:
    """Return the path under which all views lie, without its last slash.

    A browser sends a cookie to every port of its host, but only for the cookie's path. No other
    server on this machine can guess this path, so none is sent the token.
    """
    return f"/{hashlib.sha256(token.encode()).hexdigest()[:20]}" if token else ""


def guard(app: FastAPI, token: str | None, refuse: Refuse) -> str:
    """Make an app admit only those who have the access `token`, or anybody if that is None.

    Return a new form token, which every POST must then have in its header `X-Token`.
    """
    form_token = secrets.token_urlsafe()
    home = home_of(token)

    @app.middleware("http")
    async def check(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        path = request.url.path
        is_under_home = path.startswith(f"{home}/")
        if is_under_home:
            request.scope["root_path"] = home  # so that the views' routes need not name it
        is_in_link = _is_secret(request.query_params.get("token"), token)
        is_in_cookie = _is_secret(request.cookies.get(COOKIE), token)
        is_admitted = is_under_home and (not token or is_in_link or is_in_cookie)
        has_form_token = _is_secret(request.headers.get("X-Token"), form_token)
        if request.url.hostname not in HOSTS:
            response = refuse(request, 400, "This page answers only at 127.0.0.1 and localhost.")
        elif not is_admitted and not path.startswith("/static/"):
            advice = "Open the link that `scriptid serve` printed. It holds this page's token."
            response = refuse(request, 403, advice)
        elif request.method == "POST" and not has_form_token:
            response = refuse(request, 403, "Reload the page, and try again.")
        else:
            response = await answer(request)
            if token and is_in_link:
                response.set_cookie(COOKIE, token, path=f"{home}/", httponly=True, samesite="lax")
        response.headers.update(HEADERS)
        return response

    return form_token


def _is_secret(given: str | None, secret: str | None) -> bool:
    """Say whether both are there and equal, in a time that gives nothing of the secret away."""
    return bool(given and secret and secrets.compare_digest(given.encode(), secret.encode()))
