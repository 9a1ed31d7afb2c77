"""The record of the files that scriptid has written in OUT.

It has parts, each for some documents. A file is entered before it is put in place, so a run that is
killed leaves no file of ours without its entry. Entries are only ever added as new Parquet files,
and a run deletes only those that it has read, so two runs at once lose none.
"""

import json
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from scriptid.errors import FatalError
from scriptid.exports.folder.destination import Destination, Versions
from scriptid.index.schema import to_parquet
from scriptid.storage.names import OWN_FOLDER

FILES = f"{OWN_FOLDER}/written"
DOCUMENTS = f"{OWN_FOLDER}/documents"

# A file is "left over" once its scan has left its place, and "displaced" if it is also in the way.
State = Literal["current", "left over", "displaced"]


class Entry(NamedTuple):
    path: str
    document: str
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
    def __init__(self, folder: Destination) -> None:
        self._folder = folder

    def files(self) -> dict[int, list[str]]:
        """Return the names of each part's files."""
        found = defaultdict(list)
        for name in self._folder.names(FILES):
            part, _, rest = name.partition("-")
            if part.isdecimal() and rest.endswith(".parquet"):
                found[int(part)].append(name)
        return dict(found)

    def table(self, files: Iterable[str], columns: Sequence[str] = ENTRIES.names) -> pa.Table:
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
        columns = (column.to_pylist() for column in self.table(files).columns)
        return [*map(Entry._make, zip(*columns, strict=True))]

    def add(self, part: int, entries: Sequence[Entry]) -> str:
        """Store some entries, and return the name of their file."""
        name = f"{part:05}-{uuid.uuid4().hex}.parquet"
        columns = [*zip(*entries, strict=True)]
        self._folder.write(f"{FILES}/{name}", to_parquet(pa.table(columns, schema=ENTRIES)))
        return name

    def replace(self, part: int, files: Iterable[str], entries: Sequence[Entry]) -> None:
        """Let these entries take the place of those in some of a part's files."""
        if entries:
            self.add(part, entries)
        for name in files:
            self._folder.delete(f"{FILES}/{name}")

    def settled(self, part: int) -> dict[str, Any]:
        """Return what was noted of each document that a run left with nothing to do.

        This only saves time, so a damaged file counts as empty.
        """
        with suppress(ValueError):
            return dict(json.loads(self._folder.read(f"{DOCUMENTS}/{part:05}.json") or b"{}"))
        return {}

    def settle(self, part: int, notes: Mapping[str, Any], without: Collection[str]) -> None:
        before = self.settled(part)
        after = {name: note for name, note in before.items() if name not in without} | dict(notes)
        if after != before:
            self._folder.write(f"{DOCUMENTS}/{part:05}.json", json.dumps(after).encode())


def checked(
    folder: Destination, entries: Iterable[Entry], versions: Versions
) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """Return by path the entries whose files are as they were written, and those since changed.

    After a kill a path may have several entries, and the file's hash says which holds.
    """
    by_path = defaultdict(list)
    for entry in entries:
        if entry.path in versions:
            by_path[entry.path].append(entry)
    ours, changed = {}, {}
    for path, own in by_path.items():
        if len(own) == 1 and own[0].version == versions[path]:
            ours[path] = own[0]
            continue
        digest = folder.digest(path)
        if same := [entry for entry in own if entry.digest == digest]:
            latest = min(same, key=lambda entry: entry.version is not None)
            ours[path] = latest._replace(version=versions[path])
        elif digest is not None:
            changed[path] = own[0]._replace(version=None)
    return ours, changed
