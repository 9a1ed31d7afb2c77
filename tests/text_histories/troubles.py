"""The troubles that a run in a history may meet. Each lasts for the length of a `with` block."""

import errno
import os
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import patch

from scriptid.errors import FatalError
from scriptid.exports.folder.destination import DRAFT, Destination
from scriptid.storage.store import Store
from tests.histories import Killed


@contextmanager
def kill(writes_left):
    """Kill the run after so many writes, leaving a draft behind."""

    def dying(method):
        def call(place, name, *arguments, **options):
            nonlocal writes_left
            if name != "lock.json":  # this process lives on, and must let go of that
                writes_left -= 1
            if writes_left == -1 and method is Destination.write and "/" in name:
                with suppress(OSError):
                    folder = f"{place.url}/{name.rpartition('/')[0]}"
                    os.close(os.open(f"{folder}/{DRAFT}0", os.O_CREAT))
            if writes_left < 0 and name != "lock.json":
                raise Killed
            return method(place, name, *arguments, **options)

        return call

    with ExitStack() as stack, suppress(Killed):
        for owner, name in (Destination, "write"), (Destination, "delete"), (Store, "replace"):
            stack.enter_context(patch.object(owner, name, dying(getattr(owner, name))))
        yield


@contextmanager
def full_disk(files_that_fit):
    """Fill the output folder's disk after so many files."""
    room = iter(range(files_that_fit))

    def sync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with patch("scriptid.exports.folder.destination.os.fsync", sync), _ignoring_error("is full"):
        yield


@contextmanager
def book_away(library, name):
    away = (library.archive / name).rename(library.folder / "away")
    yield
    away.rename(library.archive / name)


@contextmanager
def unwell_engine(scribe, mood):
    """Make an OCR engine "absent" or "failing"."""
    with patch.object(scribe, "mood", mood), _ignoring_error("Nothing that is installed"):
        yield


def read_only_index():
    return patch.object(Store, "replace", side_effect=FatalError("no"))


@contextmanager
def _ignoring_error(message):
    """Ignore an error in the block if it has this in its message."""
    try:
        yield
    except Exception as error:
        if message not in str(error):
            raise
