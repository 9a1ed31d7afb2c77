"""A single file that a command writes beside an index."""

import posixpath
from contextlib import AbstractContextManager
from typing import BinaryIO

from scriptid.errors import UsageError
from scriptid.storage import OutputFolder, absolute, same_file
from scriptid.storage.store import Location


def output_file(
    location: Location, index: Location, *inputs: Location
) -> AbstractContextManager[BinaryIO]:
    """Open a file that appears only when it is whole, and takes the place of no input."""
    url = absolute(str(location))
    if url.startswith(f"{absolute(str(index))}/"):
        raise UsageError(f"{location} would become part of the index. Write it elsewhere.")
    if any(same_file(location, other) for other in inputs):
        raise UsageError(f"{location} is the file that is read. Name another, so nothing is lost.")
    folder, name = posixpath.split(url)
    return OutputFolder(folder).open(name)
