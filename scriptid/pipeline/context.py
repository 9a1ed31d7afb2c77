"""A run's options, checked and merged with what its index remembers."""

import uuid
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Self

from scriptid import models
from scriptid.archive import Archive
from scriptid.errors import ScriptidError
from scriptid.index.manifest import Manifest, Settings, require_vacant
from scriptid.jobs.options import LOADED_MODELS, Names, listed
from scriptid.pipeline.options import IndexOptions
from scriptid.scripts import parse_scripts
from scriptid.storage.store import Store, open_store


def _run_name() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}"


@dataclass(frozen=True)
class RunContext:
    options: IndexOptions
    archive: Archive
    store: Store
    manifest: Manifest  # as the index has it, or an empty one
    settings: Settings  # for the pages that this run analyses
    model: models.Model
    run: str = field(default_factory=_run_name)

    @classmethod
    def prepare(cls, options: IndexOptions) -> Self:
        """Raise whatever can be known before the work starts. Writes nothing."""
        expect = parse_scripts(",".join(listed(options.expect)))
        parse_scripts(",".join(listed(options.only_script)))
        store = open_store(options.index)
        if (manifest := Manifest.find(store)) is None:
            require_vacant(store)
            manifest = Manifest()
        kept = manifest.settings
        include = _patterns(options.include, kept.include)
        exclude = _patterns(options.exclude, kept.exclude)
        video = kept.video if options.video is None else options.video
        left_out = () if video else ("video",)
        archive = Archive.at(options.archive, include, exclude, [store.url], options.rate, left_out)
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

        name = manifest.spelled_out(str(options.model or kept.model or "default"))
        is_copied = name in manifest.models
        model = LOADED_MODELS.get(name) or models.Model.from_files(
            manifest.model_files(store, name) if is_copied else models.model_files(name)
        )
        settings = Settings(
            # An upgrade may give the same files a new fingerprint. The copy keeps its old name,
            # so the results that it has stay until the user asks for another model.
            model=name if is_copied else model.fingerprint,
            expect=kept.expect if options.expect is None else expect,
            words=kept.words if options.words is None else options.words,
            include=include,
            exclude=exclude,
            video=video,
            samples=kept.samples if options.samples is None else options.samples,
        )
        return cls(options, archive, store, manifest, settings, model)

    def refreshed(self) -> Self:
        """Prepare again if another run changed the index before this one got the lock."""
        if Manifest.load(self.store) == self.manifest:
            return self
        return replace(self.prepare(self.options), run=self.run)

    @property
    def index_settings(self) -> Settings:
        """The settings for every page that is not pinned."""
        return self.manifest.settings if self.options.is_partial else self.settings

    @property
    def pin(self) -> int | None:
        return self.manifest.era if self.options.is_partial else None

    @property
    def era(self) -> int:
        is_named = self.options.model is not None and not self.options.is_partial
        is_changed = self.index_settings.fingerprint != self.manifest.settings.fingerprint
        return self.manifest.era + (is_named or is_changed)

    def remember(self) -> None:
        """Tie the index to this archive, model and settings."""
        manifest, archive = self.manifest, self.archive
        for name in {str(self.settings.model), self.model.fingerprint}:
            manifest = manifest.with_model(self.store, name, dict(self.model.files))
        manifest = replace(manifest, archive=archive.url, base=archive.base, era=self.era)
        replace(manifest, settings=self.index_settings).save(self.store)


def _patterns(given: Names | None, kept: tuple[str, ...]) -> tuple[str, ...]:
    return kept if given is None else tuple(filter(None, listed(given)))
