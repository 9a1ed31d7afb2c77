"""Paths and URLs resolve here, and nowhere else."""

import re
from pathlib import Path
from urllib.parse import unquote

from scriptid.errors import UsageError

_PROTOCOL = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)
_LOGIN = re.compile(r"(?<=://)[^/]*@")
_SECRET = re.compile(
    r"[?&][\w-]*(signature|credential|token|password|secret|api_?key|wskey|\bsig)=", re.IGNORECASE
)
CREDENTIALS = (
    "the URL holds credentials, which would be written to the index: "
    "put them in ~/.netrc or the AWS settings"
)


def protocol_of(url: str) -> str:
    found = _PROTOCOL.match(url)
    return found[1].lower() if found else ""


def is_web(url: str) -> bool:
    return protocol_of(url) in {"http", "https"}


def redacted(url: str) -> str:
    """Return a URL without its login, and without its query if that is signed."""
    if not protocol_of(url):
        return url
    url = _LOGIN.sub("", url, count=1)
    return url.partition("?")[0] if is_web(url) and _SECRET.search(url) else url


def absolute(place: str) -> str:
    """Return the one spelling of a path or URL that the index remembers."""
    protocol = protocol_of(place)
    if redacted(place) != place:
        raise UsageError(f"{redacted(place)}: {CREDENTIALS}")
    if protocol in {"", "file"}:
        return str(Path(without_file_protocol(place)).expanduser().resolve())
    url = protocol + place[len(protocol) :]
    return url if is_web(url) else url.rstrip("/")


def without_file_protocol(url: str) -> str:
    return unquote(url[len("file://") :]) if protocol_of(url) == "file" else url
