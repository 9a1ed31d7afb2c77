"""A run's options, checked and merged with what its index remembers."""

from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import Self

from scriptid import models
from scriptid.archive import Archive
from scriptid.errors import ScriptidError
from scriptid.index.lease import Lease
from scriptid.index.manifest import Manifest, Settings, require_vacant
from scriptid.jobs.options import LOADED_MODELS, Names, listed
from scriptid.pipeline.options import IndexOptions
from scriptid.scripts import parse_scripts
from scriptid.storage.names import name_of
from scriptid.storage.store import Store, open_store


@dataclass(frozen=True)
class RunContext:
    options: IndexOptions
    archive: Archive
    store: Store
    manifest: Manifest  # as the index had it at the start, or an empty one
    settings: Settings  # for the pages that this run analyses
    model: models.Model = field(repr=False)
    lease: Lease | None = None  # None in a run that writes nothing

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
        samples = kept.samples if options.samples is None else options.samples
        if samples is None and options.screen:
            samples = True
        settings = Settings(
            # An upgrade may give the same files a new fingerprint. The copy keeps its old name,
            # so the results that it has stay until the user asks for another model.
            model=name if is_copied else model.fingerprint,
            expect=kept.expect if options.expect is None else expect,
            words=kept.words if options.words is None else options.words,
            include=include,
            exclude=exclude,
            video=video,
            samples=samples,
        )
        return cls(options, archive, store, manifest, settings, model)

    def holding(self, lease: Lease) -> Self:
        """Add the lease. Another run may have changed the index before this one got that."""
        is_current = Manifest.load(self.store) == self.manifest
        return replace(self if is_current else self.prepare(self.options), lease=lease)

    @property
    def held(self) -> Lease:
        assert self.lease, "a run that writes nothing must not commit"
        return self.lease

    @property
    def index_settings(self) -> Settings:
        """The settings for every page that has no override."""
        return self.manifest.settings if self.options.is_partial else self.settings

    @property
    def settings_version(self) -> int:
        """Rises, and so ends all overrides, when a run over all pages chooses their settings.

        Naming the index's own model counts as that, unless it only repeats a screening.
        """
        options = self.options
        manifest = self.manifest
        is_changed = self.index_settings.analysis_key != manifest.settings.analysis_key
        is_named = options.model is not None and not options.is_partial
        is_repeat = options.screen and manifest.is_screened
        return manifest.settings_version + (is_changed or (is_named and not is_repeat))

    @property
    def override_version(self) -> int | None:
        """What marks the results of a rerun of some pages, so that plain runs leave them."""
        return self.settings_version if self.options.is_partial else None

    @property
    def screens(self) -> bool:
        """A switch of models that began with --screen goes on so, also in a plain run."""
        is_same_switch = self.settings_version == self.manifest.settings_version
        is_resumed = self.manifest.is_screened and is_same_switch and not self.options.is_partial
        return self.options.screen or is_resumed

    def remember(self) -> None:
        """Tie the index to this archive, model and settings."""
        manifest = self.manifest
        for name in {str(self.settings.model), self.model.fingerprint}:
            manifest = manifest.with_model(self.store, name, dict(self.model.files))
        replace(
            manifest,
            model_names=self._model_name() | manifest.model_names,
            archive=self.archive.url,
            base=self.archive.base,
            settings=self.index_settings,
            settings_version=self.settings_version,
            is_screened=self.screens,
        ).save(self.store)

    def _model_name(self) -> dict[str, str]:
        """A model is named after the folder that it first came from, if the run names one."""
        given = str(self.options.model or self.manifest.settings.model or "default")
        if self.manifest.spelled_out(given) == self.settings.model:
            return {}
        shipped = f"Shipped with scriptid {version('scriptid')}"
        name = shipped if given == "default" else name_of(given.rstrip("/"))
        return {self.model.fingerprint: name}


def _patterns(given: Names | None, kept: tuple[str, ...]) -> tuple[str, ...]:
    return kept if given is None else tuple(filter(None, listed(given)))
