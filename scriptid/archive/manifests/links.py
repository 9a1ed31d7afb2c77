"""Follows a link in a METS file or a manifest, to the web or to a file beside it and no further."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote, urljoin

from scriptid.archive.manifests.image_api import at_width
from scriptid.archive.references import ASK, AWAY, Archive, File, digest
from scriptid.errors import Missing, StorageDown, Unavailable, UsageError
from scriptid.storage import urls, web
from scriptid.storage.listing import look_up, stored_spelling
from scriptid.storage.names import join, parent_of

OUTSIDE = "the link leads outside the archive, and is not followed"
FOLDER = "folder"  # in place of a version
_ASKED_IN_VAIN, _ASKED_WIDTH = 5, 200


def follow(archive: Archive, origin: str, href: str) -> File:
    """Return the file that `href` means in the file `origin`, or one that says why not."""
    if urls.is_web(origin) and not urls.protocol_of(href):
        href = urljoin(origin, href)
    if urls.is_web(href):
        return refusal(href) or File(href, 0, digest([href]) + ASK)
    path = posixpath.normpath(unquote(href).replace("\\", "/"))
    if urls.protocol_of(href) or path.startswith("/") or path.split("/")[0] == "..":
        return File(urls.redacted(href), 0, "refused", error=OUTSIDE)
    return file_at(archive, join(parent_of(origin), path))


def refusal(url: str) -> File | None:
    redacted = urls.redacted(url)
    return None if redacted == url else File(redacted, 0, "refused", error=urls.CREDENTIALS)


def file_at(archive: Archive, path: str) -> File:
    """Look up a file. One that is away keeps its place, as an error."""
    url = archive.url_of(path)
    try:
        if (stored := stored_spelling(url)) != url:
            path = archive.path_of(stored)
        _, kind, size, version = look_up(stored, archive.rate)
    except UsageError as error:  # a protocol that is unknown, or whose package is not installed
        return File(path, 0, AWAY, error=str(error))
    except Unavailable as error:
        if isinstance(error, StorageDown) and not urls.is_web(url):
            raise
        is_gone = isinstance(error, Missing) and not urls.is_web(url)
        return File(path, 0, AWAY, error="no such file" if is_gone else str(error))
    if kind == "device":
        return File(path, 0, kind, error="not a regular file")
    return File(path, size, FOLDER if kind == "folder" else version)


def with_versions(archive: Archive, files: Iterable[File]) -> Iterator[File]:
    """Ask web servers for their files' versions, unless they tell none several times in a row."""
    in_vain = 0
    for file in files:
        stamp = ""
        if file.version.endswith(ASK) and in_vain < _ASKED_IN_VAIN and not file.error:
            # An image server may render what it is asked about, so that is small.
            is_service = file.detail[:1] == ("iiif",) and file.detail[1] > _ASKED_WIDTH
            with suppress(Unavailable):
                url = at_width(file.path, _ASKED_WIDTH) if is_service else file.path
                stamp = web.validator(url, archive.rate)
            in_vain = 0 if stamp else in_vain + 1
        yield file._replace(version=file.version + stamp) if stamp else file
