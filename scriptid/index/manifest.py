"""What an index says of itself: its format, its archive, its settings and its models."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from scriptid.errors import ScriptidError
from scriptid.index.old_formats import current_manifest
from scriptid.index.schema import FORMAT
from scriptid.storage.store import MANIFEST, Conflict, Location, Store, open_store


@dataclass(frozen=True)
class Settings:
    """The choices that a later run keeps unless it is told otherwise."""

    model: str | None = None
    expect: tuple[str, ...] = ()
    words: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    video: bool = True
    samples: bool | None = None  # None keeps none, until --samples or --screen asks for them

    @property
    def analysis_key(self) -> str:
        """The fingerprint of every setting that changes a page's result."""
        described = json.dumps([self.model, self.expect, self.words])
        return hashlib.sha256(described.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Manifest:
    format: int = FORMAT  # as it is stored. Saving a manifest stores today's
    archive: str | None = None  # None until a run has found pages
    base: str = ""  # the folder that sources are relative to
    settings: Settings = Settings()
    # Counts the choices of settings for all pages. Each ends what --only-* and --screen had left.
    settings_version: int = 0
    is_screened: bool = False  # that choice was made with --screen, so later runs go on screening
    models: dict[str, list[str]] = field(default_factory=dict)  # the files of each whole copy
    model_names: dict[str, str] = field(default_factory=dict)  # for people, by fingerprint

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
            fields = current_manifest(fields)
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
        return json.dumps(asdict(self) | {"format": FORMAT}, indent=2).encode()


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
    store.delete(MANIFEST)
    raise ScriptidError(
        f"The server behind {store.url} ignores conditional writes, which an index needs. "
        "Upgrade it, or keep the index on a disk."
    )
