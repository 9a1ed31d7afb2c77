"""A polite web client: one request at a time to each server, at a limited rate.

`rate` is always the most requests a second that this process sends to one server.
"""

from __future__ import annotations

import logging
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scriptid import limits
from scriptid.errors import Missing, StorageDown, Unavailable
from scriptid.storage.waiting import waiting

if TYPE_CHECKING:
    from requests import Response

logger = logging.getLogger(__name__)

RATE = 5.0  # requests a second; about what one reader leafing through a viewer asks for
TRIES = 5
FIRST_PAUSE = 0.5  # seconds; it doubles with each try, unless the server names a time
LONGEST_PAUSE = 120  # seconds; a server that asks for more is better left until another run
TIMEOUT = 60  # seconds; an image server may have to fetch its master from tape or cold storage
# Once so many requests in a row have failed every try, further requests are tried only once.
FAILURES_OF_AN_OUTAGE = 3

_CHUNK_BYTES = 256 * 1024
_BUSY = {
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
}
_GONE = {HTTPStatus.NOT_FOUND, HTTPStatus.GONE}
_HEAD_NOT_SUPPORTED = {HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED}
# The start of an HTML page, such as a login form that is sent in place of the file.
_HTML_START = re.compile(
    rb"(\xef\xbb\xbf)?(\s|<\?xml[^>]*>|<!--[^>]*>)*<(!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE,
)


class Refused(Unavailable):
    """The server understood a request, and will not serve it as it stands."""


class _Server:
    """The connection to one host, with the state that paces the requests to it."""

    def __init__(self) -> None:
        import requests
        from requests.adapters import HTTPAdapter
        from urllib3.exceptions import InvalidHeader
        from urllib3.util import Retry

        server = self

        class PacedRetry(Retry):
            """urllib3's retries, with the server's pacing in place of their own sleep."""

            def sleep(self, response: Any = None) -> None:
                retry_after = None
                with suppress(InvalidHeader):
                    retry_after = response and self.get_retry_after(response)
                backoff = FIRST_PAUSE * 2 ** (len(self.history) - 1)
                server._wait_to_retry(retry_after or backoff)

        retries = PacedRetry(TRIES - 1, status_forcelist=_BUSY, raise_on_status=False)
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "scriptid"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retries))
        self._lock = threading.Lock()
        self._next_turn = 0.0  # by `time.monotonic`
        self._failures_in_a_row = 0
        # These two describe the request under way.
        self._url = ""
        self._rate = RATE

    def request(self, method: str, url: str, rate: float) -> Response:
        """Send a request in its turn, with retries. The body of a GET is left to be read."""
        import requests

        with waiting(), self._lock:
            self._url = url
            self._rate = rate
            self._wait_for_turn()
            try:
                response = self._session.request(
                    method, url, stream=method == "GET", timeout=TIMEOUT
                )
            except (requests.ConnectionError, requests.Timeout) as error:
                self._failures_in_a_row += 1
                cause = f"the server does not answer ({type(error).__name__})"
                raise StorageDown(f"cannot read {url}: {cause}") from error
            except (requests.RequestException, ValueError) as error:
                raise Unavailable(f"cannot read {url}: {type(error).__name__}") from error
            if response.status_code in _BUSY:
                self._failures_in_a_row += 1
            else:
                self._failures_in_a_row = 0
            return response

    def _wait_to_retry(self, pause: float) -> None:
        """Pause before another try, or give up if the server is known to be down."""
        if self._failures_in_a_row >= FAILURES_OF_AN_OUTAGE:
            raise StorageDown(f"cannot read {self._url}: the server is still down")
        self._wait_for_turn(pause)

    def _wait_for_turn(self, pause: float = 0) -> None:
        """Sleep until the rate allows another request, and for at least `pause` seconds."""
        self._next_turn = max(self._next_turn, time.monotonic() + pause)
        seconds = self._next_turn - time.monotonic()
        if seconds > LONGEST_PAUSE:
            raise StorageDown(f"cannot read {self._url}: the server asks to wait {seconds:.0f} s")
        if pause:
            logger.info("Asking for %s again in %.1f s", self._url, seconds)
        time.sleep(max(seconds, 0))
        self._next_turn = time.monotonic() + 1 / self._rate


@cache
def _server_for(host: str) -> _Server:
    return _Server()


# A child process must not share its parent's connections.
os.register_at_fork(after_in_child=_server_for.cache_clear)


def download(url: str, rate: float, limit: int) -> Iterator[bytes]:
    """Yield the body in chunks, and refuse one that is longer than `limit` bytes."""
    with waiting():
        yield from _body(url, _request("GET", url, rate), limit)


def download_with_address(url: str, rate: float, limit: int) -> tuple[bytes, str]:
    """Return the body, and the address that redirects have led to."""
    with waiting():
        response = _request("GET", url, rate)
        address = response.url if response.history else url
        return b"".join(_body(url, response, limit)), address


def size_and_version(url: str, rate: float) -> tuple[int, str]:
    """Return what a HEAD request tells of a file, or 0 and "" if the server refuses it."""
    response = _request("HEAD", url, rate)
    if not response.ok:  # many servers refuse HEAD, and still serve GET
        return 0, ""
    size = _content_length(response)
    return size, f"{size}-{_validator_header(response)}"


def validator(url: str, rate: float) -> str:
    """Return a value that changes with the file: its ETag, date or length, or else ""."""
    response = _request("HEAD", url, rate)
    if response.status_code in _HEAD_NOT_SUPPORTED:
        response = _request("GET", url, rate)
        response.close()  # only the headers are needed
    if not response.ok:
        return ""
    return _validator_header(response) or str(_content_length(response) or "")


def _request(method: str, url: str, rate: float) -> Response:
    """Send a request. Raise if the file is gone or the server stays busy, and on no other code."""
    try:
        host = urlsplit(url).netloc
    except ValueError as error:
        raise Unavailable(f"cannot read {url}: {error}") from error
    response = _server_for(host).request(method, url, rate)
    if response.status_code in _GONE | _BUSY:
        response.close()
        error_class = Missing if response.status_code in _GONE else StorageDown
        raise error_class(_status_message(url, response))
    return response


def _body(url: str, response: Response, limit: int) -> Iterator[bytes]:
    """Yield a response's body. Raise on an error status, a web page, or over `limit` bytes."""
    import requests

    with response:
        if not response.ok:
            is_refusal = (
                response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR
                or response.status_code == HTTPStatus.NOT_IMPLEMENTED
            )
            error_class = Refused if is_refusal else Unavailable
            raise error_class(_status_message(url, response))
        limits.check(_content_length(response), limit, "bytes")
        received = 0
        try:
            for chunk in response.iter_content(_CHUNK_BYTES):
                if not received and _HTML_START.match(chunk):
                    raise Unavailable(f"cannot read {url}: the server sent a web page in its place")
                received += len(chunk)
                limits.check(received, limit, "bytes")
                yield chunk
        except requests.RequestException as error:
            raise Unavailable(f"cannot read {url}: the download broke off") from error


def _status_message(url: str, response: Response) -> str:
    return f"cannot read {url}: HTTP {response.status_code} {response.reason}"


def _validator_header(response: Response) -> str:
    return response.headers.get("ETag") or response.headers.get("Last-Modified", "")


def _content_length(response: Response) -> int:
    """Return the length that the server states, or 0."""
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else 0
