"""Keeps other web sites from reading the page or making corrections through a user's browser."""

import secrets
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import PlainTextResponse

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def guard(app: FastAPI) -> str:
    """Return the token that the page must send with a correction."""
    token = secrets.token_urlsafe()

    @app.middleware("http")
    async def check(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        sent = request.headers.get("X-Token", "").encode()
        if request.method not in {"GET", "HEAD"} and not secrets.compare_digest(
            sent, token.encode()
        ):
            return PlainTextResponse("Reload the page, and try again.", 403)
        response = await answer(request)
        response.headers.update(HEADERS)
        return response

    # A site whose name is made to resolve to this machine would otherwise count as the page's own.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return token
