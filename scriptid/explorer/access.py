"""Keeps the page from other accounts on the machine, and from other sites in the user's browser."""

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

Refusal = Callable[[Request, int, str], Response]


def guard(app: FastAPI, token: str | None, refuse: Refusal) -> str:
    """Admit only those who have the `token`. Return what the page must send with a correction."""
    form_token = secrets.token_urlsafe()
    cookie = f"scriptid-{secrets.token_hex(4)}"  # browsers share cookies among a host's ports

    @app.middleware("http")
    async def check(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        is_in_link = _same(request.query_params.get("token"), token)
        is_known = not token or is_in_link or _same(request.cookies.get(cookie), token)
        if request.url.hostname not in HOSTS:
            response = refuse(request, 400, "This page answers only at 127.0.0.1 and localhost.")
        elif not is_known and not request.url.path.startswith("/static/"):
            advice = "Open the link that `scriptid serve` printed. It holds this page's token."
            response = refuse(request, 403, advice)
        elif request.method == "POST" and not _same(request.headers.get("X-Token"), form_token):
            response = refuse(request, 403, "Reload the page, and try again.")
        else:
            response = await answer(request)
            if token and is_in_link:
                response.set_cookie(cookie, token, httponly=True, samesite="lax")
        response.headers.update(HEADERS)
        return response

    return form_token


def _same(given: str | None, token: str | None) -> bool:
    return bool(given and token and secrets.compare_digest(given.encode(), token.encode()))
