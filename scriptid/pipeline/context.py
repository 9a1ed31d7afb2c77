"""A run's options, checked and merged with what its index remembers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from scriptid.archive import Archive
from scriptid.errors import ScriptidError
from scriptid.index.manifest import Manifest, Settings, require_vacant
from scriptid.pipeline.engine import engine_name, load_engine
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.stages.analysis import AnalysisSpec
from scriptid.scripts import parse_scripts
from scriptid.storage.store import Store, open_store


@dataclass(frozen=True)
class RunContext:
    options: IndexOptions
    archive: Archive
    store: Store
    manifest: Manifest  # as the index has it, or an empty one
    method: AnalysisSpec
    model_files: dict[str, bytes]

    @classmethod
    def prepare(cls, options: IndexOptions) -> Self:
        """Raise whatever can be known before the work starts. Writes nothing."""
        expect = None if options.expect is None else parse_scripts(",".join(options.expect))
        parse_scripts(",".join(options.only_script or ()))
        store = open_store(options.index)
        if (manifest := Manifest.find(store)) is None:
            require_vacant(store)
            manifest = Manifest()
        kept = manifest.settings
        include = _patterns(options.include, kept.include)
        exclude = _patterns(options.exclude, kept.exclude)
        archive = Archive.at(options.archive, include, exclude, [store.url], options.rate)
        if manifest.archive is None and (options.is_partial or options.moved):
            raise ScriptidError(
                f"There is no index at {store.url} yet to rerun or to move. "
                "Make one without --only-* and --moved."
            )
        if manifest.archive not in {None, archive.url} and not options.moved:
            raise ScriptidError(
                f"The index at {store.url} is of another archive, {manifest.archive}. "
                f"Give {archive.url} an index of its own, or pass --moved if it is the same one."
            )

        engine = load_engine(engine_name())
        name = manifest.spelled_out(options.model or kept.model or "default")
        is_copied = name in manifest.models
        files = manifest.model_files(store, name) if is_copied else engine.model_files(name)
        model = engine.model_from_files(files)
        settings = Settings(
            # An upgrade may give the same files a new fingerprint. The copy keeps its old name,
            # so the results that it has stay until the user asks for another model.
            model=name if is_copied else model.fingerprint,
            expect=kept.expect if expect is None else expect,
            words=kept.words if options.words is None else options.words,
            include=include,
            exclude=exclude,
        )
        pin = manifest.era if options.is_partial else None
        names = model.fingerprint, model.segmenter
        method = AnalysisSpec(engine_name(), settings, *names, pin, store.url, options.timeout)
        return cls(options, archive, store, manifest, method, files)

    def refreshed(self) -> Self:
        """Prepare again if another run changed the index before this one got the lock."""
        return self if Manifest.load(self.store) == self.manifest else self.prepare(self.options)

    @property
    def own(self) -> Settings:
        """The settings for every page that is not pinned."""
        return self.manifest.settings if self.options.is_partial else self.method.settings

    @property
    def era(self) -> int:
        is_chosen = self.options.model is not None and not self.options.is_partial
        return self.manifest.era + (is_chosen or self.own.recipe != self.manifest.settings.recipe)

    def remember(self) -> None:
        """Tie the index to this archive, model and settings."""
        manifest, archive = self.manifest, self.archive
        for name in {str(self.method.settings.model), self.method.fingerprint}:
            manifest = manifest.with_model(self.store, name, self.model_files)
        manifest = replace(manifest, archive=archive.url, base=archive.base, era=self.era)
        replace(manifest, settings=self.own).save(self.store)


def _patterns(given: Iterable[str] | None, kept: tuple[str, ...]) -> tuple[str, ...]:
    return kept if given is None else tuple(filter(None, given))
