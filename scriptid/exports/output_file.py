"""A single file that a command writes beside an index."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from scriptid.errors import ScriptidError, UsageError
from scriptid.storage import OutputFolder, absolute, same_file
from scriptid.storage.store import Location


@contextmanager
def output_file(location: Location, index: Location, *inputs: Location) -> Iterator[BinaryIO]:
    """Open a file for writing, which appears under its name only once it is whole.

    It is refused if it would lie inside the `index`, or would replace one of the `inputs`.
    """
    url = absolute(str(location))
    if url.startswith(f"{absolute(str(index))}/"):
        raise UsageError(f"{location} would become part of the index. Write it elsewhere.")
    if any(same_file(location, other) for other in inputs):
        raise UsageError(f"{location} is the file that is read. Name another, so nothing is lost.")
    # A link such as /dev/stdout may lead to a pipe, which has no path.
    is_link = Path(location).is_symlink()
    folder, name = posixpath.split(Path(location).absolute() if is_link else url)
    try:
        with OutputFolder(folder).open(name) as file:
            yield file
    except BrokenPipeError:  # the reader of a pipe has had enough, which is no fault to report
        raise
    except OSError as error:
        raise ScriptidError(
            f"Cannot write {location} ({error.strerror or error}). Name another place."
        ) from error
