"""Lists one folder or looks up one file. An error raises, and never reads as an empty folder."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from scriptid.errors import Missing
from scriptid.storage import web
from scriptid.storage.filesystems import filesystem, reaching
from scriptid.storage.names import name_of, spellings
from scriptid.storage.urls import is_web, protocol_of


class Entry(NamedTuple):
    name: str
    kind: Literal["file", "folder", "linked folder", "broken link", "device"]
    size: int = 0
    version: str = ""


def look_up(url: str, rate: float) -> Entry:
    if is_web(url):
        return Entry(name_of(url), "file", *web.describe(url, rate))
    with reaching(url):
        if not protocol_of(url):
            return _local(name_of(url), Path(url).stat())
        store, path = filesystem(url)
        return _remote(name_of(url), store.info(path))


def stored_spelling(url: str) -> str:
    """Return a typed path as the storage spells it, or as it is if there is no such file."""
    if is_web(url) or len(spellings(url)) == 1:
        return url
    for spelling in spellings(url):
        with suppress(Missing):
            look_up(spelling, 0)
            return spelling
    folder, _, name = url.rpartition("/")
    stored = stored_spelling(folder)
    for spelling in spellings(name) if spellings(folder)[1:] else ():
        with suppress(Missing):
            look_up(f"{stored}/{spelling}", 0)
            return f"{stored}/{spelling}"
    return url


def entries(url: str) -> Iterator[Entry]:
    with reaching(url):
        if not protocol_of(url):
            yield from _scan(url)
        elif protocol_of(url) == "s3":
            yield from _list_objects(url)
        else:
            store, path = filesystem(url)
            for info in store.ls(path, detail=True):
                if info["name"].strip("/") != path.strip("/"):
                    yield _remote(name_of(info["name"].rstrip("/")), info)


def _scan(folder: str) -> Iterator[Entry]:
    with os.scandir(folder) as found:
        for each in found:
            try:
                entry = _local(each.name, each.stat())
            except OSError as error:
                if each.is_symlink():
                    yield Entry(each.name, "broken link")
                elif not isinstance(error, FileNotFoundError):  # or it was deleted just now
                    raise
                continue
            linked = entry.kind == "folder" and each.is_symlink()
            yield Entry(each.name, "linked folder") if linked else entry


def _list_objects(url: str) -> Iterator[Entry]:
    """Go page by page, since `ls` holds a kilobyte for each key until it has them all."""
    store = filesystem(url)[0]
    # fsspec's path would lose the last slash of a folder with no name, as in the key `a//b`.
    bucket, _, prefix = f"{url.partition('://')[2]}/".partition("/")
    request = {"Bucket": bucket, "Prefix": prefix, "Delimiter": "/", **store.req_kw}
    while True:
        page = store.call_s3("list_objects_v2", **request)
        for folder in page.get("CommonPrefixes", ()):
            yield Entry(folder["Prefix"][len(prefix) : -1], "folder")
        for found in page.get("Contents", ()):
            if name := found["Key"][len(prefix) :]:  # a console marks a folder with an empty name
                yield _remote(name, {"type": "file", "size": found["Size"], **found})
        if not page.get("IsTruncated"):
            return
        request["ContinuationToken"] = page["NextContinuationToken"]


def _local(name: str, status: os.stat_result) -> Entry:
    if stat.S_ISREG(status.st_mode):
        # Files that swap names can share a size and a modification time.
        stamp = f"{status.st_mtime_ns}|{status.st_ctime_ns:x}-{status.st_ino:x}"
        return Entry(name, "file", status.st_size, f"{status.st_size}-{stamp}")
    return Entry(name, "folder" if stat.S_ISDIR(status.st_mode) else "device")


def _remote(name: str, info: dict[str, Any]) -> Entry:
    if info["type"] == "directory":
        return Entry(name, "folder")
    # The ETag comes first, because S3's times differ between a listing and a look-up.
    stamps = (info.get(field) for field in ("ETag", "etag", "mtime", "last_modified", "created"))
    stamp = str(next(filter(None, stamps), "")).strip('"')
    return Entry(name, "file", info["size"], f"{info['size']}-{stamp}")
