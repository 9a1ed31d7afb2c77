"""Tells a bad file from one that only seems so. Every error about a file passes through here."""

import os
from contextlib import suppress

from scriptid.archive.references import Archive, File
from scriptid.errors import (
    CHANGED,
    Missing,
    ScriptidError,
    StorageDown,
    Unavailable,
    UnknownFormat,
    is_lasting,
)
from scriptid.storage import urls
from scriptid.storage.listing import look_up
from scriptid.storage.waiting import waiting


def reconsidered(archive: Archive, file: File, error: ScriptidError) -> ScriptidError:
    """Return the error that a reader met, or the passing one that explains it."""
    url = archive.url_of(file.steps[0])
    if isinstance(error, Missing):
        return _lost_mount(archive) or error
    if file.error or not is_lasting(error):
        return error
    if urls.is_web(url):  # a server in trouble may answer 200, with a message
        if isinstance(error, UnknownFormat) and len(file.steps) == 1:
            return Unavailable(f"cannot read {url}: the server sent something else ({error})")
        return error
    try:
        is_same = look_up(url, archive.rate).version == file.stored[1]
    except Unavailable as trouble:
        return trouble
    return error if is_same else Unavailable(CHANGED)


def _lost_mount(archive: Archive) -> StorageDown | None:
    if urls.protocol_of(archive.base):
        return None
    with waiting(), suppress(OSError), os.scandir(archive.base or "/") as found:
        if any(found):
            return None
    return StorageDown(f"{archive.base} is gone or empty: is it still mounted?")
