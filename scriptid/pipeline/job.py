"""A run's options, checked and merged with what its index remembers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from scriptid.archive import Archive
from scriptid.errors import ScriptidError
from scriptid.index.manifest import Manifest, Settings, require_vacant
from scriptid.index.store import Store, open_store
from scriptid.pipeline.engine import engine_name, load_engine
from scriptid.pipeline.options import Options
from scriptid.pipeline.work import Method
from scriptid.scripts import parse_scripts


@dataclass(frozen=True)
class Job:
    options: Options
    archive: Archive
    store: Store
    manifest: Manifest  # as the index has it, or an empty one
    method: Method
    model_files: dict[str, bytes]

    @classmethod
    def prepare(cls, options: Options) -> Self:
        """Raise whatever can be known before the work starts. Writes nothing."""
        expect = None if options.expect is None else parse_scripts(",".join(options.expect))
        store = open_store(options.index)
        if (manifest := Manifest.find(store)) is None:
            require_vacant(store)
            manifest = Manifest()
        kept = manifest.settings
        include = _patterns(options.include, kept.include)
        exclude = _patterns(options.exclude, kept.exclude)
        archive = Archive.at(options.archive, include, exclude, [store.url], options.rate)
        if manifest.archive not in {None, archive.url}:
            raise ScriptidError(
                f"The index at {store.url} is of another archive, {manifest.archive}. "
                f"Give {archive.url} an index of its own."
            )

        engine = load_engine(engine_name())
        name = options.model or kept.model or "default"
        is_copied = name in manifest.models
        files = manifest.model_files(store, name) if is_copied else engine.model_files(name)
        fingerprint = engine.load_model(files).fingerprint
        settings = Settings(
            # An upgrade may give the same files a new fingerprint. The copy keeps its old name,
            # so the results that it has stay until the user asks for another model.
            model=name if is_copied else fingerprint,
            expect=kept.expect if expect is None else expect,
            words=kept.words if options.words is None else options.words,
            include=include,
            exclude=exclude,
        )
        method = Method(engine_name(), settings, fingerprint, store.url, options.timeout)
        return cls(options, archive, store, manifest, method, files)

    def refreshed(self) -> Self:
        """Prepare again if another run changed the index before this one got the lock."""
        return self if Manifest.load(self.store) == self.manifest else self.prepare(self.options)

    def remember(self) -> None:
        """Tie the index to this archive, model and settings."""
        settings = self.method.settings
        manifest = self.manifest.with_model(self.store, str(settings.model), self.model_files)
        replace(manifest, archive=self.archive.url, settings=settings).save(self.store)


def _patterns(given: Iterable[str] | None, kept: tuple[str, ...]) -> tuple[str, ...]:
    return kept if given is None else tuple(filter(None, given))
