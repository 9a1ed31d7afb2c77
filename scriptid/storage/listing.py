"""Lists one folder, or looks up one file. A failed listing raises, and never looks empty.

`rate` is the most requests a second that may be sent to one web server.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from scriptid.errors import Missing
from scriptid.storage import web
from scriptid.storage.filesystems import filesystem, storage_access
from scriptid.storage.names import name_of, spellings
from scriptid.storage.urls import is_web, protocol_of

# The fields of fsspec's `info` that can show a change, best first. The ETag leads, because S3's
# times differ between a listing and a look-up.
_VERSION_FIELDS = ("ETag", "etag", "mtime", "last_modified", "created")


class Entry(NamedTuple):
    """One name in a folder. Only files have a size and a version."""

    name: str
    kind: Literal["file", "folder", "linked folder", "broken link", "device"]
    size: int = 0
    version: str = ""  # changes when the file does. Indexes store it, so its form must stay


def look_up(url: str, rate: float) -> Entry:
    """Describe what is at a path or URL, or raise `Missing`."""
    if is_web(url):
        size, version = web.size_and_version(url, rate)
        return Entry(name_of(url), "file", size, version)
    with storage_access(url):
        if not protocol_of(url):
            return _local_entry(name_of(url), Path(url).stat())
        fs, path = filesystem(url)
        return _remote_entry(name_of(url), fs.info(path))


def stored_spelling(url: str) -> str:
    """Return a path that a user typed as the storage spells it, or unchanged if it is not found.

    The two may differ in how accents are composed, in the direction of slashes, and in how bytes
    that are not text in this locale are escaped. `spellings` lists those forms.
    """
    if is_web(url) or len(spellings(url)) == 1:
        return url
    if found := _first_that_exists(spellings(url)):
        return found
    # The folder and the name may each be spelled in a different way.
    folder, _, name = url.rpartition("/")
    if len(spellings(folder)) == 1:
        return url
    stored_folder = stored_spelling(folder)
    return _first_that_exists(f"{stored_folder}/{each}" for each in spellings(name)) or url


def _first_that_exists(urls: Iterable[str]) -> str | None:
    for url in urls:
        with suppress(Missing):
            look_up(url, rate=0)
            return url
    return None


def entries(url: str) -> Iterator[Entry]:
    """Yield what lies directly in a folder, in no particular order."""
    with storage_access(url):
        if not protocol_of(url):
            yield from _local_entries(url)
        elif protocol_of(url) == "s3":
            yield from _s3_entries(url)
        else:
            yield from _fsspec_entries(url)


def _local_entries(folder: str) -> Iterator[Entry]:
    """Yield what a folder on disk holds, with links to folders and broken links marked."""
    with os.scandir(folder) as children:
        for child in children:
            try:
                entry = _local_entry(child.name, child.stat())
            except OSError as error:
                if child.is_symlink():
                    yield Entry(child.name, "broken link")
                elif not isinstance(error, FileNotFoundError):  # else it was deleted just now
                    raise
                continue
            if entry.kind == "folder" and child.is_symlink():
                yield Entry(child.name, "linked folder")
            else:
                yield entry


def _s3_entries(url: str) -> Iterator[Entry]:
    """List a prefix one page at a time. s3fs's `ls` holds a kilobyte a key until it has all."""
    fs, _ = filesystem(url)
    # fsspec's path would lose the last slash of a folder with no name, as in the key `a//b`.
    path = url.partition("://")[2]
    bucket, _, prefix = f"{path}/".partition("/")
    request = {"Bucket": bucket, "Prefix": prefix, "Delimiter": "/", **fs.req_kw}
    while True:
        page = fs.call_s3("list_objects_v2", **request)
        for folder in page.get("CommonPrefixes", ()):
            yield Entry(folder["Prefix"][len(prefix) : -1], "folder")
        for info in page.get("Contents", ()):
            name = info["Key"][len(prefix) :]
            if name:  # S3 consoles make a folder by storing an object under the prefix itself
                yield _remote_entry(name, {"type": "file", "size": info["Size"], **info})
        if not page.get("IsTruncated"):
            return
        request["ContinuationToken"] = page["NextContinuationToken"]


def _fsspec_entries(url: str) -> Iterator[Entry]:
    fs, path = filesystem(url)
    for info in fs.ls(path, detail=True):
        is_the_folder_itself = info["name"].strip("/") == path.strip("/")
        if not is_the_folder_itself:
            yield _remote_entry(name_of(info["name"].rstrip("/")), info)


def _local_entry(name: str, status: os.stat_result) -> Entry:
    if stat.S_ISDIR(status.st_mode):
        return Entry(name, "folder")
    if not stat.S_ISREG(status.st_mode):
        return Entry(name, "device")
    # Two files that swap names can share a size and a modification time, so the version also has
    # the change time and the inode.
    version = f"{status.st_size}-{status.st_mtime_ns}|{status.st_ctime_ns:x}-{status.st_ino:x}"
    return Entry(name, "file", status.st_size, version)


def _remote_entry(name: str, info: dict[str, Any]) -> Entry:
    """Make an entry from fsspec's `info` about a file or folder."""
    if info["type"] == "directory":
        return Entry(name, "folder")
    stamp = next((info[field] for field in _VERSION_FIELDS if info.get(field)), "")
    unquoted = str(stamp).strip('"')
    return Entry(name, "file", info["size"], f"{info['size']}-{unquoted}")
