"""Tells paths from URLs, makes them absolute, and keeps credentials out of them."""

import re
from pathlib import Path
from urllib.parse import unquote

from scriptid.errors import UsageError

_PROTOCOL = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)
# `user:password@` before the host. A password may hold a slash, but `host:8080/` is no login.
_LOGIN = re.compile(r"(?<=://)([^/]*|[^/:@[]+:(?!\d*/)[^@]*)@")
# A parameter whose name says that it holds a secret: a key, a token, a password or a session.
# `itemkey` and `resumptionToken` are not matched, since they only identify what is asked for.
_SECRET_PARAMETER = re.compile(
    r"""[?&;\#](
        ([\w.-]*(api|access|auth|secret|private|subscription|session|ws|app|client|consumer|user)
            [_.-]?)?key([_-]?id)?
        | (?!(resumption|continuation|next|page)[\w-]*token)
            [\w.-]*(signature|credential|token|password|passwd|secret|authorization)s?
        | ([\w.-]*[_.-])?(sig|pwd|pass|auth|jwt|hmac) | (j|php)?sess(ion)?[_-]?id
    )=""",
    re.IGNORECASE | re.VERBOSE,
)
_PARAMETERS_START = re.compile("[?;#&]|%(?:3[bf]|2[36])", re.IGNORECASE)  # plain or percent-encoded

CREDENTIALS = (
    "the URL holds credentials, which would be written to the index: "
    "put them in ~/.netrc or the AWS settings"
)


def protocol_of(url: str) -> str:
    """Return a URL's protocol in lower case, such as "s3", or "" for a plain path."""
    match = _PROTOCOL.match(url)
    return match[1].lower() if match else ""


def is_web(url: str) -> bool:
    return protocol_of(url) in {"http", "https"}


def redacted(url: str) -> str:
    """Return a URL without its login, and without its query if that holds a secret."""
    if not protocol_of(url):
        return url
    url = _LOGIN.sub("", url, count=1)
    if not _SECRET_PARAMETER.search(unquote(url)):
        return url
    return _PARAMETERS_START.split(url)[0]


def refuse_credentials(place: str) -> None:
    """Raise `UsageError` if a URL holds a login or a secret."""
    if redacted(place) != place:
        raise UsageError(f"{redacted(place)}: {CREDENTIALS}")


def absolute(place: str) -> str:
    """Return a path or URL in the one form that an index stores. Raise if it holds credentials.

    A path is made absolute, with its links resolved. A URL gets its protocol in lower case, and
    loses any last slash unless it is on the web.
    """
    protocol = protocol_of(place)
    refuse_credentials(place)
    if protocol in {"", "file"}:
        return str(Path(without_file_protocol(place)).expanduser().resolve())
    url = protocol + place[len(protocol) :]
    return url if is_web(url) else url.rstrip("/")


def without_file_protocol(url: str) -> str:
    """Turn a `file://` URL into a path, and return anything else unchanged."""
    return unquote(url[len("file://") :]) if protocol_of(url) == "file" else url
