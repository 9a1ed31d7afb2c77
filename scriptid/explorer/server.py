"""Serves the web page on loopback."""

import socket
from collections.abc import Callable

import uvicorn

from scriptid.errors import ScriptidError
from scriptid.explorer.app import create_app
from scriptid.storage.store import Location


def serve(index: Location, *, port: int = 8765, on_ready: Callable[[str], None] = print) -> None:
    """Serve until interrupted. `on_ready` is given the page's URL."""
    app = create_app(index)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise ScriptidError(f"Cannot use port {port}: {error.strerror}. Try --port 0.") from error
    with listener:
        on_ready(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])
