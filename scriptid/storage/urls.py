"""Paths and URLs resolve here, and nowhere else."""

import re
from pathlib import Path
from urllib.parse import unquote

from scriptid.errors import UsageError

_PROTOCOL = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)
_LOGIN = re.compile(r"(?<=://)([^/]*|[^/:@[]+:(?!\d*/)[^@]*)@")  # a password may hold a slash
# The names of parameters that hold a secret. `itemkey` and `resumptionToken` name a place.
_SECRET = re.compile(
    r"""[?&;\#](
        ([\w.-]*(api|access|auth|secret|private|subscription|session|ws|app|client|consumer|user)
            [_.-]?)?key([_-]?id)?
        | (?!(resumption|continuation|next|page)[\w-]*token)
            [\w.-]*(signature|credential|token|password|passwd|secret|authorization)s?
        | ([\w.-]*[_.-])?(sig|pwd|pass|auth|jwt|hmac) | (j|php)?sess(ion)?[_-]?id
    )=""",
    re.IGNORECASE | re.VERBOSE,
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
    """Return a URL without its login, and without its query if that holds a secret."""
    if not protocol_of(url):
        return url
    url = _LOGIN.sub("", url, count=1)
    if not _SECRET.search(unquote(url)):
        return url
    return re.split("[?;#&]|%(?:3[bf]|2[36])", url, flags=re.IGNORECASE)[0]


def refuse_credentials(place: str) -> None:
    if redacted(place) != place:
        raise UsageError(f"{redacted(place)}: {CREDENTIALS}")


def absolute(place: str) -> str:
    """Return the one spelling of a path or URL that the index remembers."""
    protocol = protocol_of(place)
    refuse_credentials(place)
    if protocol in {"", "file"}:
        return str(Path(without_file_protocol(place)).expanduser().resolve())
    url = protocol + place[len(protocol) :]
    return url if is_web(url) else url.rstrip("/")


def without_file_protocol(url: str) -> str:
    return unquote(url[len("file://") :]) if protocol_of(url) == "file" else url
