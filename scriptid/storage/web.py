"""A polite web client: one request at a time to each server, at a limited rate."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from scriptid import limits
from scriptid.errors import Missing, StorageDown, Unavailable

if TYPE_CHECKING:
    from requests import Response

RATE = 5.0  # requests a second; about what one reader leafing through a viewer asks for
TRIES = 5
FIRST_PAUSE = 0.5  # seconds; it doubles with each try, unless the server names a time
LONGEST_PAUSE = 120  # a server that asks for more is better left until another run
TIMEOUT = 60  # an image server may have to fetch its master from tape or cold storage
_BUSY = {429, 502, 503, 504}


class _Server:
    def __init__(self) -> None:
        import requests

        self.session = requests.Session()
        self.session.headers["User-Agent"] = "scriptid"
        self.turn = threading.Lock()
        self.not_before = 0.0

    def ask(self, method: str, url: str, rate: float) -> Response:
        import requests
        from urllib3.exceptions import InvalidHeader
        from urllib3.util import Retry

        with self.turn:
            for attempt in range(TRIES):
                wait = self.not_before - time.monotonic()
                if wait > LONGEST_PAUSE:
                    raise StorageDown(f"cannot read {url}: the server asks to wait {wait:.0f} s")
                time.sleep(max(wait, 0))
                self.not_before = time.monotonic() + 1 / rate
                pause = FIRST_PAUSE * 2**attempt
                try:
                    response = self.session.request(method, url, stream=True, timeout=TIMEOUT)
                except (requests.ConnectionError, requests.Timeout) as error:
                    cause = f"the server does not answer ({type(error).__name__})"
                except (requests.RequestException, ValueError) as error:
                    raise Unavailable(f"cannot read {url}: {type(error).__name__}") from error
                else:
                    if response.status_code not in _BUSY:
                        return response
                    response.close()
                    cause = _status(response)
                    with suppress(InvalidHeader):
                        pause = Retry().parse_retry_after(response.headers.get("Retry-After", ""))
                self.not_before = max(self.not_before, time.monotonic() + pause)
        raise StorageDown(f"cannot read {url}: {cause}")


@cache
def _server(host: str) -> _Server:
    return _Server()


def download(url: str, rate: float, limit: int) -> Iterator[bytes]:
    """Yield the body in chunks, and refuse one that is longer than `limit`."""
    import requests

    with _ask("GET", url, rate) as response:
        if not response.ok:
            raise Unavailable(f"cannot read {url}: {_status(response)}")
        limits.check(_length(response), limit, "bytes")
        received = 0
        try:
            for chunk in response.iter_content(1 << 18):
                received += len(chunk)
                limits.check(received, limit, "bytes")
                yield chunk
        except requests.RequestException as error:
            raise Unavailable(f"cannot read {url}: the download broke off") from error


def describe(url: str, rate: float) -> tuple[int, str]:
    """Return a file's size and version, as far as the server tells them."""
    response = _ask("HEAD", url, rate)
    if not (response.ok and response.content == b""):  # reading frees the connection
        response.close()
        return 0, ""  # many servers refuse HEAD, and serve GET
    stamp = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
    return _length(response), f"{_length(response)}-{stamp}"


def _ask(method: str, url: str, rate: float) -> Response:
    try:
        host = urlsplit(url).netloc
    except ValueError as error:
        raise Unavailable(f"cannot read {url}: {error}") from error
    response = _server(host).ask(method, url, rate)
    if response.status_code in {404, 410}:
        response.close()
        raise Missing(f"cannot read {url}: {_status(response)}")
    return response


def _status(response: Response) -> str:
    return f"HTTP {response.status_code} {response.reason}"


def _length(response: Response) -> int:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else 0
