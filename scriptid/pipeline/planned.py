"""The first half of a run, which a dry run and `verify` share: list the archive, and plan."""

from collections.abc import Iterator
from contextlib import contextmanager

from scriptid.execution import Pool, open_pool
from scriptid.execution.progress import Progress, on_console
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.identity import identify
from scriptid.pipeline.planning.listing import Listing, settle
from scriptid.pipeline.planning.plan import Plan, make_plan
from scriptid.pipeline.planning.relations import open_scratch
from scriptid.pipeline.planning.state import read_state
from scriptid.pipeline.stages.digests import read_digests
from scriptid.pipeline.stages.discovery import list_archive


@contextmanager
def planned(context: RunContext, is_thorough: bool = False) -> Iterator[tuple[Pool, Listing, Plan]]:
    """Plan a run without taking the index. A thorough plan opens unchanged documents too."""
    options = context.options
    with (
        on_console(options.progress) as listener,
        open_pool(options.workers, options.scheduler) as pool,
        open_scratch(context.store) as scratch,
    ):
        state = read_state(scratch, context, is_thorough)
        progress = Progress(listener)
        listing = settle(scratch, state, list_archive(scratch, context, state, pool, progress))
        digests = read_digests(scratch, context, listing, pool, progress, may_write=False)
        identities = identify(scratch, context, state, listing, digests)
        yield pool, listing, make_plan(scratch, context, state, listing, identities)
