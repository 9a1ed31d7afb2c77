"""Whose folder OUT is, and what it remembers of earlier runs."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import ScriptidError, UsageError
from scriptid.exports.folder import ledger, pending
from scriptid.exports.folder.destination import Destination
from scriptid.index import scans, sql
from scriptid.index.manifest import MANIFEST
from scriptid.storage.names import OLD_MARK, OWN_FOLDER, is_clutter
from scriptid.storage.store import Store

DESCRIPTION = f"{OWN_FOLDER}/folder.json"
OLD_TEXTS = f"{OWN_FOLDER}/texts"  # where release 0.2 kept a file for each scan
FORMAT = 1


@dataclass(frozen=True)
class Description:
    index: str
    formats: Mapping[str, str] = field(default_factory=dict)  # by their files' suffix or name
    is_workspace: bool = False
    base_url: str | None = None
    replace_text: bool = False
    format: int = FORMAT

    @classmethod
    def find(cls, folder: Destination) -> Self | None:
        if (data := folder.read(DESCRIPTION)) is None:
            return None
        try:
            fields = json.loads(data)
            if fields["format"] > FORMAT:
                raise ScriptidError(f"A later release has written {folder.url}. Upgrade scriptid.")
            return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise ScriptidError(f"{folder.url}/{DESCRIPTION} is damaged. Delete it.") from error


def inspect(folder: Destination, store: Store) -> Description:
    """Return what OUT remembers, provided that it is new or holds this index's files."""
    if f"{folder.url}/".startswith(f"{store.url}/"):
        raise UsageError(f"{folder.url} would become part of the index. Name a folder outside it.")
    names = {name for name in folder.names() if not is_clutter(name)} - {"lost+found"}
    if folder.is_file() or (names and not names & {OWN_FOLDER, OLD_MARK}):
        raise ScriptidError(f"{folder.url} is not empty. Name a new folder, so nothing is lost.")
    old_owner = (folder.read(OLD_MARK) or b"").decode(errors="replace").strip()
    found = Description.find(folder) or Description(old_owner or store.url)
    if found.index != store.url and not _is_same_index(folder, store, found.index):
        raise ScriptidError(f"{folder.url} holds the files of {found.index}. Name a new folder.")
    return replace(found, index=store.url)


def claim(folder: Destination, description: Description) -> None:
    """Mark the folder as scriptid's, which also keeps it out of an archive that it lies in."""
    if Description.find(folder) != description:
        folder.write(DESCRIPTION, json.dumps(asdict(description), indent=2).encode())
    for own in (OWN_FOLDER, ledger.FILES, ledger.DOCUMENTS, pending.FOLDER):
        folder.delete_drafts(folder.versions(f"{own}/"), only_old=True)
    if description.is_workspace:
        folder.delete_drafts(folder.versions(""))


def _is_same_index(folder: Destination, store: Store, earlier: str) -> bool:
    """An index that was moved, copied or made again knows most of the scans in the folder."""
    sample = _some_scans(folder)
    if not sample:
        return not Path(earlier, MANIFEST).exists()
    with sql.connect(store) as database:
        database.register("sample", pa.table({"scan": [*sample]}))
        database.register("pruned", scans.pruned(store))
        [(known,)] = database.sql(f"""
            SELECT count(*) FROM sample WHERE scan IN (
                SELECT scan FROM {scans.shown_sql(store)}
                UNION ALL SELECT scan FROM {scans.removed_sql(store)}
                UNION ALL SELECT scan FROM pruned
            )
        """).fetchall()
    return bool(2 * known > len(sample))


def _some_scans(folder: Destination) -> Collection[str]:
    record = ledger.Ledger(folder)
    for files in record.files().values():
        if found := set(pc.list_flatten(record.table(files, ["scans"])["scans"]).to_pylist()):
            return found
    groups = folder.names(OLD_TEXTS)[:16]
    names = (name for group in groups for name in folder.names(f"{OLD_TEXTS}/{group}"))
    return {name.partition(".")[0] for name in names}
