"""A run's options, checked and merged with the settings that its index remembers.

An --only-* rerun or --screen can leave a page with a result that was made under other settings than
the index's. That is called an override. It lasts until the index's `settings_version` rises.
"""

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
    """What every step of an indexing run needs: its archive, index, settings, model and lock."""

    options: IndexOptions
    archive: Archive
    store: Store
    manifest: Manifest  # as the index had it at the start, or an empty one
    settings: Settings  # for the pages that this run analyses
    model: models.Model = field(repr=False)
    lease: Lease | None = None  # None in a run that writes nothing

    @classmethod
    def prepare(cls, options: IndexOptions) -> Self:
        """Open the archive, the index and the model, and raise on any mistake. Writes nothing."""
        expect = parse_scripts(",".join(listed(options.expect)))
        parse_scripts(",".join(listed(options.only_script)))  # only to report a wrong name early
        store = open_store(options.index)
        if (manifest := Manifest.find(store)) is None:
            require_vacant(store)
            manifest = Manifest()
        remembered = manifest.settings
        include = _patterns(options.include, remembered.include)
        exclude = _patterns(options.exclude, remembered.exclude)
        video = remembered.video if options.video is None else options.video
        archive = Archive.at(
            options.archive,
            include=include,
            exclude=exclude,
            ignore=[store.url],  # the index may lie inside the archive
            rate=options.rate,
            leaves_out=() if video else ("video",),
        )
        _require_same_archive(options, archive, store, manifest)

        name = manifest.spelled_out(str(options.model or remembered.model or "default"))
        is_in_index = name in manifest.models
        model = LOADED_MODELS.get(name) or models.Model.from_files(
            manifest.model_files(store, name) if is_in_index else models.model_files(name)
        )
        samples = remembered.samples if options.samples is None else options.samples
        if samples is None and options.screen:
            samples = True
        settings = Settings(
            # An upgrade may give the same files a new fingerprint. The copy keeps its old name,
            # so the results that it has stay until the user asks for another model.
            model=name if is_in_index else model.fingerprint,
            expect=remembered.expect if options.expect is None else expect,
            words=remembered.words if options.words is None else options.words,
            include=include,
            exclude=exclude,
            video=video,
            samples=samples,
        )
        return cls(options, archive, store, manifest, settings, model)

    def with_lease(self, lease: Lease) -> Self:
        """Add the lock. If another run has changed the index meanwhile, prepare the rest anew."""
        is_current = Manifest.load(self.store) == self.manifest
        return replace(self if is_current else self.prepare(self.options), lease=lease)

    @property
    def held_lease(self) -> Lease:
        """The lock, for steps that commit and so must have it."""
        assert self.lease, "a run that writes nothing must not commit"
        return self.lease

    @property
    def index_settings(self) -> Settings:
        """The settings that the index has after this run. An --only-* rerun leaves the old ones."""
        return self.manifest.settings if self.options.is_partial else self.settings

    @property
    def settings_version(self) -> int:
        """The index's `settings_version` after this run. When it rises, all overrides end.

        It rises if a run over all pages changes the settings or names a model, even the index's
        own. Repeating the command of a screening does not count, so that it can be resumed.
        """
        options = self.options
        manifest = self.manifest
        is_changed = self.index_settings.analysis_key != manifest.settings.analysis_key
        names_model = options.model is not None and not options.is_partial
        repeats_screening = options.screen and manifest.is_screened
        if is_changed or (names_model and not repeats_screening):
            return manifest.settings_version + 1
        return manifest.settings_version

    @property
    def override_version(self) -> int | None:
        """The mark on the pages of an --only-* rerun, by which plain runs leave them alone."""
        return self.settings_version if self.options.is_partial else None

    @property
    def is_screening(self) -> bool:
        """Whether this run has --screen, or resumes a switch of models that began with it."""
        is_same_switch = self.settings_version == self.manifest.settings_version
        is_resumed = self.manifest.is_screened and is_same_switch and not self.options.is_partial
        return self.options.screen or is_resumed

    def remember(self) -> None:
        """Copy the model into the index, and save the archive and settings in its manifest."""
        manifest = self.manifest
        for name in {str(self.settings.model), self.model.fingerprint}:
            manifest = manifest.with_model(self.store, name, dict(self.model.files))
        replace(
            manifest,
            model_names=self._name_by_fingerprint() | manifest.model_names,
            archive=self.archive.url,
            base=self.archive.base,
            settings=self.index_settings,
            settings_version=self.settings_version,
            is_screened=self.is_screening,
        ).save(self.store)

    def _name_by_fingerprint(self) -> dict[str, str]:
        """Return a name for people, by fingerprint: the model's folder, or the shipped release.

        The result is empty if the run knows its model only by its fingerprint.
        """
        given = str(self.options.model or self.manifest.settings.model or "default")
        is_fingerprint = self.manifest.spelled_out(given) == self.settings.model  # or its start
        if is_fingerprint:
            return {}
        shipped = f"Shipped with scriptid {version('scriptid')}"
        name = shipped if given == "default" else name_of(given.rstrip("/"))
        return {self.model.fingerprint: name}


def _require_same_archive(
    options: IndexOptions, archive: Archive, store: Store, manifest: Manifest
) -> None:
    """Refuse another archive than the index's, and options that need an index where none is."""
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


def _patterns(given: Names | None, remembered: tuple[str, ...]) -> tuple[str, ...]:
    """Return the given patterns, or else the remembered ones. An empty pattern clears them."""
    return remembered if given is None else tuple(filter(None, listed(given)))
