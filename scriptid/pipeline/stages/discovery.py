"""Walks the archive on the driver, and has the workers open the documents that have changed."""

from collections.abc import Iterator
from functools import partial

from scriptid.archive import Document, Skipped, discover
from scriptid.execution import Executor, Pool
from scriptid.execution.progress import Progress
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.listing import Found
from scriptid.pipeline.planning.relations import Scratch
from scriptid.pipeline.planning.state import IndexState, SettledKeys
from scriptid.pipeline.stages import expansion
from scriptid.pipeline.stages.expansion import Chunk, left_out, unopened


def list_archive(
    scratch: Scratch, context: RunContext, state: IndexState, pool: Pool, progress: Progress
) -> Found:
    given_up, settled = state.given_up(), SettledKeys(state.settled)

    def keep(chunk: Chunk) -> None:
        for name, data in chunk.files.items():
            scratch.add_file(f"found_{name}", data)
        if chunk.page_count:
            progress.advance(chunk.page_count)

    def documents() -> Iterator[Document]:
        skipped = []
        for found in discover(context.archive):
            if isinstance(found, Skipped):
                skipped.append(found)
            elif given_up and (cause := given_up.get((found.path, found.version))):
                keep(unopened(found, cause, retry=False))
            elif not settled.tick_off(found):
                yield found
            if len(skipped) >= expansion.CHUNK_ROWS:
                keep(left_out(skipped))
                skipped = []
        keep(left_out(skipped))

    progress.start("Listing")
    Executor(
        pool,
        context.archive,
        documents(),
        partial(expansion.expand_documents, context.options.timeout),
        lambda _, chunk: keep(chunk),
        lambda found, failure: keep(unopened(found, failure.cause, not failure.is_lasting)),
        timeout=context.options.timeout,
        pack=Chunk.of,
        failed_before=lambda _: True,  # however many documents are forbidden, list the rest
    ).run()
    tables = {name: scratch.of_files(f"found_{name}") for name in expansion.SCHEMAS}
    return Found(**tables, seen=scratch.of("seen", settled.seen()))
