import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def site():
    """A web server on loopback. `site.answer(path)` gives a body, or status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.command, self.path, time.monotonic()))
            answer = server.answer(self.path) or (404, {})
            status, headers, body = (
                (200, {}, answer) if isinstance(answer, bytes) else (*answer, b"")[:3]
            )
            self.send_response(status)
            for header in {"Content-Length": len(body), **headers}.items():
                self.send_header(*header)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests, server.files = f"http://127.0.0.1:{server.server_port}", [], {}
        server.answer = server.files.get
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
