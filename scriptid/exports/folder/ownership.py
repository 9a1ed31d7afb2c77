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
OLD_FOLDERS_SAMPLED = 16  # of the subfolders of that one, to tell whose texts they are
FORMAT = 1


@dataclass(frozen=True)
class Description:
    """What OUT remembers: whose files it holds, and the options that they were written with."""

    index: str
    formats: Mapping[str, str] = field(default_factory=dict)  # by their files' suffix or name
    is_workspace: bool = False
    base_url: str | None = None
    replace_text: bool = False
    format: int = FORMAT

    @classmethod
    def find(cls, folder: Destination) -> Self | None:
        """Return the description that is stored in a folder, or None if it has none."""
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
    """Return what OUT remembers. Raise an error unless it is empty or holds this index's files."""
    if f"{folder.url}/".startswith(f"{store.url}/"):
        raise UsageError(f"{folder.url} would become part of the index. Name a folder outside it.")
    names = {name for name in folder.names() if not is_clutter(name)} - {"lost+found"}
    is_scriptids = OWN_FOLDER in names or OLD_MARK in names
    if folder.is_file() or (names and not is_scriptids):
        raise ScriptidError(f"{folder.url} is not empty. Name a new folder, so nothing is lost.")
    # Earlier releases had no description, only a file with the address of their index.
    old_index = (folder.read(OLD_MARK) or b"").decode(errors="replace").strip()
    description = Description.find(folder) or Description(index=old_index or store.url)
    if description.index != store.url and not _is_same_index(folder, store, description.index):
        raise ScriptidError(
            f"{folder.url} holds the files of {description.index}. Name a new folder."
        )
    return replace(description, index=store.url)


def claim(folder: Destination, description: Description) -> None:
    """Store OUT's description, and delete the drafts that a killed run has left.

    That marks the folder as scriptid's, which also keeps it out of an archive that it lies in.
    """
    if Description.find(folder) != description:
        folder.write(DESCRIPTION, json.dumps(asdict(description), indent=2).encode())
    for own_folder in (OWN_FOLDER, ledger.FILES, ledger.DOCUMENTS, pending.FOLDER):
        folder.delete_drafts(folder.versions(f"{own_folder}/"), only_old=True)
    if description.is_workspace:
        folder.delete_drafts(folder.versions(""))


def _is_same_index(folder: Destination, store: Store, earlier_url: str) -> bool:
    """Say whether `store` is the index that was at `earlier_url`, since moved or made again.

    It is if it knows more than half of a sample of the scans in OUT. If OUT has no scan to go by,
    it is unless the earlier index is still there.
    """
    sample = _sample_of_scans(folder)
    if not sample:
        return not Path(earlier_url, MANIFEST).exists()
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


def _sample_of_scans(folder: Destination) -> Collection[str]:
    """Return some scans that OUT has files of, from the ledger or from release 0.2's records."""
    written = ledger.Ledger(folder)
    for ledger_files in written.files().values():
        listed = pc.list_flatten(written.table(ledger_files, ["scans"])["scans"])
        if len(listed):
            return set(listed.to_pylist())
    subfolders = folder.names(OLD_TEXTS)[:OLD_FOLDERS_SAMPLED]
    names = (name for subfolder in subfolders for name in folder.names(f"{OLD_TEXTS}/{subfolder}"))
    return {name.partition(".")[0] for name in names}
