"""Keeps the page from other accounts on the machine, and from other sites in the user's browser."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response

POLICY = (
    "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; worker-src blob:"  # the viewer's
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
# A site whose name is made to resolve to this machine would otherwise count as the page's own.
HOSTS = {"127.0.0.1", "localhost"}
COOKIE = "scriptid"

Refusal = Callable[[Request, int, str], Response]


def home_of(token: str | None) -> str:
    """Return the path under which all views lie, without its last slash.

    A browser sends a cookie to every port of its host, but only for the cookie's path. No other
    server on this machine can guess this path, so none is sent the token.
    """
    return f"/{hashlib.sha256(token.encode()).hexdigest()[:20]}" if token else ""


def guard(app: FastAPI, token: str | None, refuse: Refusal) -> str:
    """Admit only those who have the `token`. Return what the page must send with a correction."""
    form_token = secrets.token_urlsafe()
    home = home_of(token)

    @app.middleware("http")
    async def check(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        path = request.url.path
        is_at_home = path.startswith(f"{home}/")
        if is_at_home:
            request.scope["root_path"] = home
        is_in_link = _same(request.query_params.get("token"), token)
        has_token = not token or is_in_link or _same(request.cookies.get(COOKIE), token)
        if request.url.hostname not in HOSTS:
            response = refuse(request, 400, "This page answers only at 127.0.0.1 and localhost.")
        elif not (is_at_home and has_token) and not path.startswith("/static/"):
            advice = "Open the link that `scriptid serve` printed. It holds this page's token."
            response = refuse(request, 403, advice)
        elif request.method == "POST" and not _same(request.headers.get("X-Token"), form_token):
            response = refuse(request, 403, "Reload the page, and try again.")
        else:
            response = await answer(request)
            if token and is_in_link:
                response.set_cookie(COOKIE, token, path=f"{home}/", httponly=True, samesite="lax")
        response.headers.update(HEADERS)
        return response

    return form_token


def _same(given: str | None, token: str | None) -> bool:
    return bool(given and token and secrets.compare_digest(given.encode(), token.encode()))
