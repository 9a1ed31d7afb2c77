"""What an index says of itself: its format, its archive, its settings and its models."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from scriptid.errors import ScriptidError
from scriptid.index.migrations import migrated
from scriptid.index.schema import FORMAT
from scriptid.storage.store import Conflict, Location, Store, open_store

MANIFEST = "index.json"


@dataclass(frozen=True)
class Settings:
    """The choices that a later run keeps unless it is told otherwise."""

    model: str | None = None
    expect: tuple[str, ...] = ()
    words: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    video: bool = True
    samples: bool = True

    @property
    def fingerprint(self) -> str:
        """Of every setting that changes a page's result. The state stores it as `recipe`."""
        described = json.dumps([self.model, self.expect, self.words])
        return hashlib.sha256(described.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Manifest:
    format: int = FORMAT
    tables: int = FORMAT  # the oldest format that the shards' files may have
    archive: str | None = None  # None until a run has found pages
    base: str = ""  # the folder that sources are relative to
    settings: Settings = Settings()
    era: int = 0  # counts the choices of settings for all pages; each ends the earlier pins
    models: dict[str, list[str]] = field(default_factory=dict)  # the files of each whole copy

    @classmethod
    def find(cls, store: Store) -> Self | None:
        if MANIFEST not in store.names():
            return None
        try:
            fields = json.loads(store.read(MANIFEST) or "")
            if fields["format"] > FORMAT:
                raise ScriptidError(
                    f"The index at {store.url} has format {fields['format']}, and this release "
                    f"knows formats up to {FORMAT}. Upgrade scriptid."
                )
            fields = migrated(fields)
            settings: dict[str, Any] = {
                name: tuple(value) if isinstance(value, list) else value
                for name, value in fields["settings"].items()
            }
            fields["settings"] = Settings(**settings)
            return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise ScriptidError(
                f"{store.url}/{MANIFEST} is damaged, or is not scriptid's ({error}). "
                "Restore it from a backup, or index into a new folder."
            ) from error

    @classmethod
    def load(cls, store: Store) -> Self:
        if manifest := cls.find(store):
            return manifest
        raise ScriptidError(f"There is no index at {store.url}. Make one with `scriptid index`.")

    def save(self, store: Store) -> None:
        store.write(MANIFEST, self._encoded())

    def spelled_out(self, name: str) -> str:
        """Return the fingerprint that starts with `name`, if one does and it is long enough."""
        found = [known for known in self.models if len(name) >= 6 and known.startswith(name)]
        return found[0] if len(found) == 1 else name

    def with_model(self, store: Store, fingerprint: str, files: dict[str, bytes]) -> Self:
        """Copy a model into the index, where it counts once the manifest returned is saved."""
        for name, data in files.items():
            if store.read(path := f"models/{fingerprint}/{name}") != data:
                store.write(path, data)
        return replace(self, models=self.models | {fingerprint: sorted(files)})

    def model_files(self, store: Store, fingerprint: str) -> dict[str, bytes]:
        files = {}
        for name in self.models[fingerprint]:
            if (data := store.read(f"models/{fingerprint}/{name}")) is None:
                raise ScriptidError(
                    f"The index has lost {name} from its copy of model {fingerprint}. "
                    "Name the model's folder, or `default`, with --model."
                )
            files[name] = data
        return files

    def _encoded(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode()


def open_index(index: Location) -> tuple[Store, Manifest]:
    store = open_store(index)
    return store, Manifest.load(store)


def require_vacant(store: Store) -> None:
    """Refuse to start an index among somebody's files, as when two arguments are swapped."""
    names = {name for name in store.names() if not name.startswith(".")} - {"lost+found"}
    if names and MANIFEST not in names:
        raise ScriptidError(f"{store.url} is not empty and is not an index. Name a new folder.")


def create(store: Store) -> None:
    """Start an index, unless a run has done so, on storage that can keep writers apart."""
    for _ in range(2):
        try:
            store.replace(MANIFEST, Manifest()._encoded(), None)
        except Conflict:
            return
    store.fs.rm_file(store.path(MANIFEST))
    raise ScriptidError(
        f"The server behind {store.url} ignores conditional writes, which an index needs. "
        "Upgrade it, or keep the index on a disk."
    )
