"""The summary of an indexing run."""

from dataclasses import dataclass, field

from scriptid.jobs.summary import JobSummary


@dataclass(kw_only=True)
class IndexSummary(JobSummary):
    """What `index_archive` returns, and what `scriptid index --json` prints."""

    model: str
    pages_processed: int = 0  # analysed in this run, failures included
    pages_unchanged: int = 0
    pages_moved: int = 0  # of the unchanged ones, those whose scan had another name
    pages_removed: int = 0
    scans_pruned: int = 0  # removed in this run or before, and now deleted for good by --prune
    pages_screened: int = 0  # of the unchanged ones, those that --screen left with their old model
    pages_checked: int = 0  # of those that passed the screen, drawn at random and analysed in full
    estimated_missed: int = 0  # screened pages whose main script the new model would change
    pages_failed_in_index: int = 0  # in this run or an earlier one, and still without a result
    documents_unopened: int = 0  # known ones that would not open, whose pages stay as they were
    files_skipped: int = 0
    corrected_but_changed: int = 0  # pages whose source has changed since a person corrected them
    scripts: dict[str, int] = field(default_factory=dict)  # the index's pages by main script
    worker_seconds: dict[str, float] = field(default_factory=dict)  # summed over the workers

    def __str__(self) -> str:
        moved = f" ({self.pages_moved:,} moved)" if self.pages_moved else ""
        return (
            f"Pages: {self.pages_processed:,} analysed ({self.pages_failed:,} failed), "
            f"{self.pages_unchanged:,} unchanged{moved}, {self.pages_removed:,} removed"
        )

    @property
    def has_failures(self) -> bool:
        return bool(self.pages_failed or self.documents_unopened)
