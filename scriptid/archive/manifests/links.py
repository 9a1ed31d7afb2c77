"""Follows a link in a METS file or a manifest, to the web or to a file beside it and no further.

`rate` is the most requests a second that may be sent to one web server.
"""

import posixpath
from collections.abc import Iterable, Iterator
from urllib.parse import unquote, urljoin

from scriptid.archive.manifests import image_api
from scriptid.archive.references import VERSION_BAR, Archive, File, digest
from scriptid.errors import Missing, StorageDown, Unavailable, UsageError
from scriptid.storage import urls, web
from scriptid.storage.listing import look_up, stored_spelling
from scriptid.storage.names import join, parent_of

FOLDER_VERSION = "folder"  # the version of a `File` that has proved to be a folder

_REFUSED_VERSION = "refused"
_OUTSIDE = "the link leads outside the archive, and is not followed"
_MOST_UNANSWERED = 5  # requests in a row that bring no version, after which no more are sent
_SMALL_WIDTH = 200  # pixels


def follow(archive: Archive, origin: str, href: str) -> File:
    """Return the file that `href` means in the file at `origin`, or one whose error says why not.

    This sends no request to a web server. `with_web_versions` does that later, on a worker.
    """
    if urls.is_web(origin) and not urls.protocol_of(href):
        href = urljoin(origin, href)
    if urls.is_web(href):
        unfinished_version = digest([href]) + VERSION_BAR
        return refusal_of_credentials(href) or File(href, size=0, version=unfinished_version)
    path = posixpath.normpath(unquote(href).replace("\\", "/"))
    if urls.protocol_of(href) or path.startswith("/") or path.split("/")[0] == "..":
        return File(urls.redacted(href), size=0, version=_REFUSED_VERSION, error=_OUTSIDE)
    return file_at(archive, join(parent_of(origin), path))


def refusal_of_credentials(url: str) -> File | None:
    """Return a failed file under the redacted URL if this one holds credentials, or else None."""
    redacted = urls.redacted(url)
    if redacted == url:
        return None
    return File(redacted, size=0, version=_REFUSED_VERSION, error=urls.CREDENTIALS)


def file_at(archive: Archive, path: str) -> File:
    """Look up a file or folder. One that cannot be reached is returned with its `error`.

    This raises only if a disk or an object store is down as a whole.
    """
    url = archive.url_of(path)
    try:
        stored_url = stored_spelling(url)
        if stored_url != url:
            path = archive.path_of(stored_url)
        entry = look_up(stored_url, archive.rate)
    except UsageError as error:  # a protocol that is unknown, or whose package is not installed
        return File.unavailable(path, str(error))
    except Unavailable as error:
        if urls.is_web(url):
            return File.unavailable(path, str(error))
        if isinstance(error, StorageDown):
            raise
        return File.unavailable(path, "no such file" if isinstance(error, Missing) else str(error))
    if entry.kind == "device":
        return File(path, size=0, version="device", error="not a regular file")
    return File(path, entry.size, FOLDER_VERSION if entry.kind == "folder" else entry.version)


def with_web_versions(archive: Archive, files: Iterable[File]) -> Iterator[File]:
    """Yield the files, with what its web server says added to each linked file's version."""
    unanswered = 0
    for file in files:
        needs_asking = file.version.endswith(VERSION_BAR) and not file.error
        if needs_asking and unanswered < _MOST_UNANSWERED:
            validator = _ask_validator(file, archive.rate)
            unanswered = 0 if validator else unanswered + 1
            file = file._replace(version=file.version + validator)
        yield file


def _ask_validator(file: File, rate: float) -> str:
    """Return a linked file's ETag or the like, or "" if the server gives none."""
    url = file.path
    # An image server may render the image that it is asked about, so a small one is named.
    is_scaled = file.detail_kind == image_api.SCALING_SERVICE
    if is_scaled and image_api.Image(*file.detail_values).width > _SMALL_WIDTH:
        url = image_api.at_width(url, _SMALL_WIDTH)
    try:
        return web.validator(url, rate)
    except Unavailable:
        return ""
