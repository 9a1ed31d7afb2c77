"""The options of `index`, from which the command, the Python functions and the flow take theirs."""

# ruff: noqa: RUF009

from dataclasses import dataclass

from scriptid.errors import UsageError
from scriptid.jobs.options import JobOptions, ModelName, Names, Place, flag, option


@dataclass(frozen=True)
class IndexOptions(JobOptions):
    """For each setting that an index remembers, None keeps what it has."""

    archive: Place
    index: Place
    model: ModelName | None = option(
        "A model's folder, `default`, or a fingerprint in the index.", "M"
    )
    expect: Names | None = option(
        "The scripts to expect, such as Deva,Latn. Others can still win.", "SCRIPTS"
    )
    words: bool | None = option("Label each word too.")
    include: Names | None = option("Read only such files. May be repeated.", "PATTERN")
    exclude: Names | None = option("Leave such files out. May be repeated.", "PATTERN")
    video: bool | None = option("Read videos too. New indexes do, and upgraded ones do not.")
    samples: bool | None = option(
        "Keep scraps of each scan in the index, for --screen. Off at first."
    )
    screen: bool = flag("Reopen only the pages whose samples the new model reads differently.")
    retry_failed: bool = flag("Try the failed pages again, changed or not.")
    allow_removals: bool = flag("Accept that much or all of the archive is gone.")
    moved: bool = flag("The archive was moved or copied, and is the same one.")
    prune: bool = flag("Delete the results and corrections of removed pages.")
    only_below: float | None = option("Rerun only pages below this confidence.", "C")
    only_script: Names | None = option("Rerun only pages with such a script.", "SCRIPTS")
    only_document: Names | None = option("Rerun only such documents.", "PATTERN")
    only_checked: bool = flag("Rerun only pages that people have checked or corrected.")
    only_sample: int | None = option("Rerun only this many pages, chosen at random.", "N")
    # The largest real pages take about ten seconds.
    timeout: float = option("The longest that one page may take.", "SECONDS", default=120.0)

    @property
    def is_partial(self) -> bool:
        """Whether this is a rerun of some of the index's pages."""
        only = self.only_below, self.only_script, self.only_document, self.only_sample
        return self.only_checked or any(choice is not None for choice in only)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("timeout", "only_below", "only_sample")
        if (self.only_below or 0) > 1:
            raise UsageError("--only-below takes a confidence, from 0 to 1.")
        remembered = self.include, self.exclude, self.video, self.samples
        for_all = self.moved, self.prune, self.allow_removals, self.screen
        if self.is_partial and (any(for_all) or any(given is not None for given in remembered)):
            raise UsageError(
                "A rerun of some pages changes nothing else, so --only-* cannot go with --moved, "
                "--prune, --allow-removals, --screen, --include, --exclude, --video or --samples."
            )
