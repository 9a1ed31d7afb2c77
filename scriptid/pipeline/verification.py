"""Checks an index against itself and against its archive. It writes nothing."""

from scriptid.errors import ScriptidError
from scriptid.index.checks import faults
from scriptid.index.lease import LOCK, Lock
from scriptid.index.manifest import open_index
from scriptid.jobs import open_run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planning.listing import list_archive
from scriptid.pipeline.planning.plan import plan_pages
from scriptid.storage.store import Location


def verify(
    index: Location,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    rate: float = IndexOptions.rate,
    progress: bool = False,
) -> list[str]:
    """Return what is wrong with an index, in plain words. A sound one gives an empty list."""
    store, manifest = open_index(index)
    if Lock.parse(store.read(LOCK)).is_held():
        raise ScriptidError(f"A run is writing to {store.url}. Verify it when that has ended.")
    if manifest.archive is None:
        return ["No run has got as far as its first page. Run `scriptid index`."]
    if problems := list(faults(store)):
        return problems  # the comparison with the archive would rest on damaged files

    options = IndexOptions(
        manifest.archive,
        store.url,
        workers=workers,
        scheduler=scheduler,
        rate=rate,
        progress=progress,
    )
    with open_run("verify", options) as run:
        listing = list_archive(run, RunContext.prepare(options), is_thorough=True)
        plan = plan_pages(run, listing)
    counts = {
        "pages of the archive are new, changed or unfinished": plan.pages_to_analyse,
        "pages cannot be read just now": plan.pages_away,
        "pages show an old name, number, label or result": plan.pages_stale,
        "pages are no longer in the archive": plan.pages_removed,
        "documents cannot be opened": listing.documents_unopened,
    }
    return [f"{count:,} {text}. Run `scriptid index`." for text, count in counts.items() if count]
