"""The record of the files that scriptid has written in OUT.

It has numbered parts, each for some documents. A file is entered before it is put in place, so a
run that is killed leaves no file of ours without its entry. Entries are only ever added as new
Parquet files, and a run deletes only those that it has read, so two runs at once lose none.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from scriptid.errors import FatalError
from scriptid.exports.folder.destination import Destination, Versions
from scriptid.exports.folder.numbered_files import files_by_number, new_file_name
from scriptid.index.schema import to_parquet
from scriptid.storage.names import OWN_FOLDER

FILES = f"{OWN_FOLDER}/written"
DOCUMENTS = f"{OWN_FOLDER}/documents"

# A file is "current" while its name belongs to the scan that it shows. It is "left over" once no
# page has that name, or the page was rescanned. It is "displaced" if it would mislead: the name now
# belongs to another page, the text was withdrawn, or a document's file has got another name.
State = Literal["current", "left over", "displaced"]


class Entry(NamedTuple):
    """One file that scriptid has written, or is about to write."""

    path: str  # below OUT
    document: str  # empty for a file about the whole index
    pages: Sequence[str]  # the ids of the pages that the file shows
    scans: Sequence[str]  # and their scans
    stamp: str | None  # a digest of what it was made from, or None if it is to be made again
    digest: str  # the hash of its bytes
    version: int | None = None  # while the file has this version, it need not be read
    state: State = "current"


ENTRIES = pa.schema(
    {
        "path": pa.string(),
        "document": pa.string(),
        "pages": pa.list_(pa.string()),
        "scans": pa.list_(pa.string()),
        "stamp": pa.string(),
        "digest": pa.string(),
        "version": pa.int64(),
        "state": pa.string(),
    }
)


class Ledger:
    """Reads and writes the ledger's files, and each part's notes on its up-to-date documents."""

    def __init__(self, folder: Destination) -> None:
        self._folder = folder

    def files(self) -> dict[int, list[str]]:
        """Return the names of the ledger's own files, by the number of their part."""
        return files_by_number(self._folder, FILES)

    def table(self, files: Iterable[str], columns: Sequence[str] = ENTRIES.names) -> pa.Table:
        """Return some columns of the entries in some of the ledger's `files`."""
        tables = [ENTRIES.empty_table().select(columns)]
        for name in files:
            if (data := self._folder.read(f"{FILES}/{name}")) is None:
                continue  # another run has merged it into a newer one
            try:
                file = pq.ParquetFile(pa.BufferReader(data))
                tables.append(file.read(columns, use_threads=False).cast(tables[0].schema))
            except (pa.ArrowException, OSError, ValueError) as error:
                raise FatalError(
                    f"{self._folder.url}/{FILES}/{name} is damaged. Delete it. The files that it "
                    "listed are then left alone, unless they are as they would be written."
                ) from error
        return pa.concat_tables(tables)

    def entries(self, files: Iterable[str]) -> list[Entry]:
        """Return the entries in some of the ledger's `files`."""
        columns = (column.to_pylist() for column in self.table(files).columns)
        return [*map(Entry._make, zip(*columns, strict=True))]

    def add(self, part: int, entries: Sequence[Entry]) -> str:
        """Store some entries, and return the name of their file."""
        name = new_file_name(part)
        columns = [*zip(*entries, strict=True)]
        self._folder.write(f"{FILES}/{name}", to_parquet(pa.table(columns, schema=ENTRIES)))
        return name

    def replace(self, part: int, files: Iterable[str], entries: Sequence[Entry]) -> None:
        """Store these entries as a new file of a part, and then delete the old `files`."""
        if entries:
            self.add(part, entries)
        for name in files:
            self._folder.delete(f"{FILES}/{name}")

    def notes(self, part: int) -> dict[str, Any]:
        """Return by document the stored fields of its `Note`, for the documents of one part.

        Notes only save time, so a damaged file counts as empty.
        """
        with suppress(ValueError):
            return dict(json.loads(self._folder.read(f"{DOCUMENTS}/{part:05}.json") or b"{}"))
        return {}

    def store_notes(self, part: int, notes: Mapping[str, Any], without: Collection[str]) -> None:
        """Store `notes` on some of a part's documents, and delete any on those in `without`."""
        before = self.notes(part)
        after = {name: note for name, note in before.items() if name not in without} | dict(notes)
        if after != before:
            self._folder.write(f"{DOCUMENTS}/{part:05}.json", json.dumps(after).encode())


def verify_files(
    folder: Destination, entries: Iterable[Entry], versions: Versions
) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """Return by path the entries whose files are as they were written, and those edited since.

    `versions` lists the files that are there now. A file is hashed only if its version has changed,
    or if a killed run left several entries for its path. An entry without a file is in neither
    result.
    """
    by_path = defaultdict(list)
    for entry in entries:
        if entry.path in versions:
            by_path[entry.path].append(entry)
    ours = {}
    edited = {}
    for path, candidates in by_path.items():
        first = candidates[0]
        if len(candidates) == 1 and first.version == versions[path]:
            ours[path] = first
            continue
        digest = folder.digest(path)
        if matching := [entry for entry in candidates if entry.digest == digest]:
            # An entry gets its version when its part is finished, so one without is the newer.
            newest = next((entry for entry in matching if entry.version is None), matching[0])
            ours[path] = newest._replace(version=versions[path])
        elif digest is not None:
            edited[path] = first._replace(version=None)
    return ours, edited
