"""The manifest, `index.json`: an index's format, archive, settings and models."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from scriptid.errors import ScriptidError
from scriptid.index.old_formats import current_manifest
from scriptid.index.schema import FORMAT
from scriptid.storage.store import MANIFEST, Conflict, Location, Store, open_store

SHORTEST_PREFIX = 6  # characters of a fingerprint that are enough to name a model


@dataclass(frozen=True)
class Settings:
    """The options that an index remembers, and that later runs use unless they are given others."""

    model: str | None = None
    expect: tuple[str, ...] = ()
    words: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    video: bool = True
    samples: bool | None = None  # None keeps none, until --samples or --screen asks for them

    @property
    def analysis_key(self) -> str:
        """A hash of the settings that change a page's result. Results are stored under it."""
        described = json.dumps([self.model, self.expect, self.words])
        return hashlib.sha256(described.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Manifest:
    """The content of `index.json`. Its field names are stored."""

    format: int = FORMAT  # as it was read. Saving always writes the current format
    archive: str | None = None  # None until a run has found pages
    base: str = ""  # the folder that sources are relative to
    settings: Settings = Settings()
    # Rises when a run chooses a model or settings for all pages. Pages that --only-* or --screen
    # left with another result keep it only until then.
    settings_version: int = 0
    is_screened: bool = False  # that choice was made with --screen, so later runs go on screening
    # The names of the files of each model that is copied under `models/`, by its fingerprint.
    models: dict[str, list[str]] = field(default_factory=dict)
    model_names: dict[str, str] = field(default_factory=dict)  # for people, by fingerprint

    @classmethod
    def find(cls, store: Store) -> Self | None:
        """Return the manifest of the index in a store, or None if there is no index."""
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
        """Return the manifest of the index in a store, or raise if there is no index."""
        if manifest := cls.find(store):
            return manifest
        raise ScriptidError(f"There is no index at {store.url}. Make one with `scriptid index`.")

    def save(self, store: Store) -> None:
        store.write(MANIFEST, self._encoded())

    def spelled_out(self, name: str) -> str:
        """Expand the start of a fingerprint. Any other name, or an ambiguous one, is returned."""
        if len(name) < SHORTEST_PREFIX:
            return name
        found = [fingerprint for fingerprint in self.models if fingerprint.startswith(name)]
        return found[0] if len(found) == 1 else name

    def with_model(self, store: Store, fingerprint: str, files: dict[str, bytes]) -> Self:
        """Copy a model's files into the index, and return an unsaved manifest that lists them."""
        for name, data in files.items():
            if store.read(path := f"models/{fingerprint}/{name}") != data:
                store.write(path, data)
        return replace(self, models=self.models | {fingerprint: sorted(files)})

    def model_files(self, store: Store, fingerprint: str) -> dict[str, bytes]:
        """Return the files of the index's copy of a model, by name."""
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
    """Write an empty manifest unless one exists, and check that writes can be conditional.

    The file is written twice, each time on the condition that it does not exist. Storage that lets
    both writes succeed could not keep two runs apart, and is refused.
    """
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
