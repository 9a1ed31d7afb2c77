"""The options of `index`, from which the command, the Python functions and the flow take theirs."""

# ruff: noqa: RUF009

from dataclasses import dataclass

from scriptid.errors import UsageError
from scriptid.jobs.options import JobOptions, Location, ModelName, Names, flag, option


@dataclass(frozen=True)
class IndexOptions(JobOptions):
    """The options of a run. For a setting that the index remembers, None keeps it as it is."""

    archive: Location
    index: Location
    model: ModelName | None = option(
        "The model: its folder, `default` for the shipped one, or its fingerprint from `models`.",
        "M",
    )
    expect: Names | None = option(
        "Favour these scripts in close calls, such as Deva,Latn. Others are still found.", "SCRIPTS"
    )
    words: bool | None = option("Label each word too, and not only each line.")
    include: Names | None = option(
        "Read only files that match, such as '*.tif'. May be repeated.", "PATTERN"
    )
    exclude: Names | None = option("Leave out files that match. May be repeated.", "PATTERN")
    video: bool | None = option(
        "Read videos too. This is the default, except in an index from release 0.1."
    )
    samples: bool | None = option(
        "Keep small pictures of each page's lines in the index, for --screen. Off by default."
    )
    screen: bool = flag(
        "Try a new model on the pictures from --samples, and label only pages that may change."
    )
    retry_failed: bool = flag("Try the failed pages again, even if their files have not changed.")
    allow_removals: bool = flag("Go ahead even if much or all of the archive is gone.")
    moved: bool = flag("Accept a new path for the archive, after it was moved or copied.")
    prune: bool = flag("Delete the results, text and corrections of removed pages for good.")
    only_below: float | None = option("Rerun only pages below this confidence.", "C")
    only_script: Names | None = option("Rerun only pages with one of these scripts.", "SCRIPTS")
    only_document: Names | None = option("Rerun only documents that match.", "PATTERN")
    only_checked: bool = flag("Rerun only pages that people have checked or corrected.")
    only_sample: int | None = option("Rerun only this many pages, chosen at random.", "N")
    # The largest real pages take about ten seconds.
    timeout: float = option(
        "Give up on a page that takes longer than this.", "SECONDS", default=120.0
    )

    @property
    def is_partial(self) -> bool:
        """Whether an --only-* option makes this a rerun of some of the index's pages."""
        only = self.only_below, self.only_script, self.only_document, self.only_sample
        return self.only_checked or any(choice is not None for choice in only)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("timeout", "only_below", "only_sample")
        if (self.only_below or 0) > 1:
            raise UsageError("--only-below takes a confidence, from 0 to 1.")
        remembered = self.include, self.exclude, self.video, self.samples
        changes_index = any(given is not None for given in remembered)
        is_for_all_pages = self.moved or self.prune or self.allow_removals or self.screen
        if self.is_partial and (changes_index or is_for_all_pages):
            raise UsageError(
                "A rerun of some pages changes nothing else, so --only-* cannot go with --moved, "
                "--prune, --allow-removals, --screen, --include, --exclude, --video or --samples."
            )
