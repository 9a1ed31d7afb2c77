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


def diagnose(archive: Archive, file: File, error: ScriptidError) -> ScriptidError:
    """Return the error to report for a file: the one that was met, or a temporary cause behind it.

    A missing file may mean a lost mount. A damaged one may have changed while it was read, or be a
    web server's error message.
    """
    if isinstance(error, Missing):
        if _is_unmounted(archive):
            return StorageDown(f"{archive.base} is gone or empty: is it still mounted?")
        return error
    if file.error or not is_lasting(error):
        return error
    url = archive.url_of(file.stored_path)
    if urls.is_web(url):
        # A server in trouble may answer 200, and send a message in place of the file.
        if isinstance(error, UnknownFormat) and len(file.steps) == 1:
            return Unavailable(f"cannot read {url}: the server sent something else ({error})")
        return error
    _, listed_version = file.stored
    try:
        current_version = look_up(url, archive.rate).version
    except Unavailable as look_up_error:
        return look_up_error
    return error if current_version == listed_version else Unavailable(CHANGED)


def _is_unmounted(archive: Archive) -> bool:
    """Say whether the archive is on a disk, and its folder is now empty or cannot be listed."""
    if urls.protocol_of(archive.base):
        return False
    with waiting(), suppress(OSError), os.scandir(archive.base or "/") as children:
        return not any(children)
    return True
