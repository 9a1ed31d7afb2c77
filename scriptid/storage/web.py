"""A polite web client: one request at a time to each server, at a limited rate."""

from __future__ import annotations

import logging
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scriptid import limits
from scriptid.errors import Missing, StorageDown, Unavailable
from scriptid.storage.waiting import waiting

if TYPE_CHECKING:
    from requests import Response

RATE = 5.0  # requests a second; about what one reader leafing through a viewer asks for
TRIES = 5
FIRST_PAUSE = 0.5  # seconds; it doubles with each try, unless the server names a time
LONGEST_PAUSE = 120  # a server that asks for more is better left until another run
TIMEOUT = 60  # an image server may have to fetch its master from tape or cold storage
OUTAGE = 3  # after so many requests in a row have failed every try, the next get one each
_BUSY = {429, 502, 503, 504}
_REFUSALS = {404: Missing, 410: Missing} | dict.fromkeys(_BUSY, StorageDown)
_NO_HEAD = {405, 501}
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?(\s|<\?xml[^>]*>|<!--[^>]*>)*<(!doctype\s+html|html|head|body)[\s>]", re.I
)


class Refused(Unavailable):
    """The server understood a request, and will not serve it as it stands."""


class _Server:
    def __init__(self) -> None:
        import requests
        from requests.adapters import HTTPAdapter
        from urllib3.exceptions import InvalidHeader
        from urllib3.util import Retry

        class Paced(Retry):
            def sleep(retry, response: Any = None) -> None:
                if self._failed >= OUTAGE:
                    raise StorageDown(f"cannot read {self._url}: the server is still down")
                asked = None
                with suppress(InvalidHeader):
                    asked = response and retry.get_retry_after(response)
                self._wait(asked or FIRST_PAUSE * 2 ** (len(retry.history) - 1))

        retries = Paced(TRIES - 1, status_forcelist=_BUSY, raise_on_status=False)
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "scriptid"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retries))
        self._lock, self._not_before, self._failed = threading.Lock(), 0.0, 0

    def ask(self, method: str, url: str, rate: float) -> Response:
        import requests

        with waiting(), self._lock:
            self._url, self._rate = url, rate
            self._wait(0)
            try:
                response = self._session.request(
                    method, url, stream=method == "GET", timeout=TIMEOUT
                )
                self._failed = self._failed + 1 if response.status_code in _BUSY else 0
                return response
            except (requests.ConnectionError, requests.Timeout) as error:
                self._failed += 1
                cause = f"the server does not answer ({type(error).__name__})"
                raise StorageDown(f"cannot read {url}: {cause}") from error
            except (requests.RequestException, ValueError) as error:
                raise Unavailable(f"cannot read {url}: {type(error).__name__}") from error

    def _wait(self, pause: float) -> None:
        """Wait for the next request's turn, and at least `pause` seconds."""
        self._not_before = max(self._not_before, time.monotonic() + pause)
        if (wait := self._not_before - time.monotonic()) > LONGEST_PAUSE:
            raise StorageDown(f"cannot read {self._url}: the server asks to wait {wait:.0f} s")
        if pause:
            logging.getLogger(__name__).info("Asking for %s again in %.1f s", self._url, wait)
        time.sleep(max(wait, 0))
        self._not_before = time.monotonic() + 1 / self._rate


@cache
def _server(host: str) -> _Server:
    return _Server()


if hasattr(os, "register_at_fork"):  # a child must not share its parent's connections
    os.register_at_fork(after_in_child=_server.cache_clear)


def download(url: str, rate: float, limit: int) -> Iterator[bytes]:
    """Yield the body in chunks, and refuse one that is longer than `limit`."""
    with waiting():
        yield from _body(url, _ask("GET", url, rate), limit)


def download_with_address(url: str, rate: float, limit: int) -> tuple[bytes, str]:
    """Return the body, and the address that redirects have led to."""
    with waiting():
        response = _ask("GET", url, rate)
        return b"".join(_body(url, response, limit)), response.url if response.history else url


def _body(url: str, response: Response, limit: int) -> Iterator[bytes]:
    import requests

    with response:
        if not response.ok:
            kind = (
                Refused
                if response.status_code < 500 or response.status_code == 501
                else Unavailable
            )
            raise kind(f"cannot read {url}: {_status(response)}")
        limits.check(_length(response), limit, "bytes")
        received = 0
        try:
            for chunk in response.iter_content(1 << 18):
                if not received and _WEB_PAGE.match(chunk):
                    raise Unavailable(f"cannot read {url}: the server sent a web page in its place")
                received += len(chunk)
                limits.check(received, limit, "bytes")
                yield chunk
        except requests.RequestException as error:
            raise Unavailable(f"cannot read {url}: the download broke off") from error


def describe(url: str, rate: float) -> tuple[int, str]:
    """Return a file's size and version, as far as the server tells them."""
    response = _ask("HEAD", url, rate)
    # Many servers refuse HEAD, and serve GET.
    return (
        (_length(response), f"{_length(response)}-{_stamp(response)}") if response.ok else (0, "")
    )


def validator(url: str, rate: float) -> str:
    """Return what the headers offer by which a change would show, or nothing."""
    if (response := _ask("HEAD", url, rate)).status_code in _NO_HEAD:
        (response := _ask("GET", url, rate)).close()
    return (_stamp(response) or str(_length(response) or "")) if response.ok else ""


def _ask(method: str, url: str, rate: float) -> Response:
    try:
        host = urlsplit(url).netloc
    except ValueError as error:
        raise Unavailable(f"cannot read {url}: {error}") from error
    response = _server(host).ask(method, url, rate)
    if kind := _REFUSALS.get(response.status_code):
        response.close()
        raise kind(f"cannot read {url}: {_status(response)}")
    return response


def _status(response: Response) -> str:
    return f"HTTP {response.status_code} {response.reason}"


def _stamp(response: Response) -> str:
    return response.headers.get("ETag") or response.headers.get("Last-Modified", "")


def _length(response: Response) -> int:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else 0
