"""Follows a link in a METS file or a manifest, to the web or to a file beside it and no further."""

import posixpath
from contextlib import suppress
from unicodedata import normalize
from urllib.parse import unquote, urljoin

from scriptid.archive.references import Archive, File, digest
from scriptid.errors import Missing
from scriptid.storage import urls
from scriptid.storage.listing import look_up
from scriptid.storage.names import join, parent_of

OUTSIDE = "the link leads outside the archive, and is not followed"
FOLDER = "folder"  # in place of a version


def follow(archive: Archive, origin: str, href: str) -> File:
    """Return the file that `href` means in the file `origin`, or one that says why not."""
    if urls.is_web(origin) and not urls.protocol_of(href):
        href = urljoin(origin, href)
    if urls.is_web(href):
        # Asking for every image's version would double the requests. Its URL stands for it.
        return refusal(href) or File(href, 0, digest([href]))
    path = posixpath.normpath(unquote(href).replace("\\", "/"))
    if urls.protocol_of(href) or path.startswith("/") or path.split("/")[0] == "..":
        return File(urls.redacted(href), 0, "refused", error=OUTSIDE)
    return file_at(archive, join(parent_of(origin), path))


def refusal(url: str) -> File | None:
    redacted = urls.redacted(url)
    return None if redacted == url else File(redacted, 0, "refused", error=urls.CREDENTIALS)


def file_at(archive: Archive, path: str) -> File:
    """Look up a file. One that is missing keeps its place, as an error."""
    # Accents look the same composed and decomposed, and macOS prefers the second.
    for spelling in dict.fromkeys([path, normalize("NFC", path), normalize("NFD", path)]):
        with suppress(Missing):
            _, kind, size, version = look_up(archive.url_of(spelling), archive.rate)
            if kind == "device":
                return File(path, 0, kind, error="not a regular file")
            return File(spelling, size, FOLDER if kind == "folder" else version)
    return File(path, 0, "missing", error="no such file")
