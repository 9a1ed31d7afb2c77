"""Serves the web page on loopback."""

import secrets
import socket
from collections.abc import Callable

import uvicorn

from scriptid.errors import ScriptidError
from scriptid.explorer.access import home_of
from scriptid.explorer.app import create_app
from scriptid.storage.store import Location


def serve(
    index: Location,
    *,
    port: int = 8765,
    token: bool = True,
    on_ready: Callable[[str], None] = print,
) -> None:
    """Serve until interrupted. `on_ready` is given the link, which holds a new token.

    Without a `token`, every account on the machine can see the scans and make corrections.
    """
    secret = secrets.token_urlsafe(24) if token else None
    app = create_app(index, secret)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise ScriptidError(f"Cannot use port {port}: {error.strerror}. Try --port 0.") from error
    with listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}{home_of(secret)}/"
        on_ready(f"{address}?token={secret}" if token else address)
        config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])
