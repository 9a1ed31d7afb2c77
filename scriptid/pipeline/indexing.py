"""The way into a run, with or without Prefect."""

from typing import Unpack

from scriptid.pipeline.context import RunContext
from scriptid.pipeline.engine import Location
from scriptid.pipeline.flows.api import prefect_api
from scriptid.pipeline.options import Choices, IndexOptions
from scriptid.pipeline.run import run_index
from scriptid.pipeline.summary import Summary


def index_archive(
    archive: Location, index: Location, *, prefect: bool = True, **choices: Unpack[Choices]
) -> Summary:
    """Analyse the pages of an archive that its index lacks, and drop those that have left.

    A local cluster starts new Python processes, so call this under `if __name__ == "__main__":`.
    """
    options = IndexOptions.of(archive, index, choices)
    if not prefect:
        return run_index(options)
    RunContext.prepare(options)  # a mistake should not have to wait for Prefect to start
    with prefect_api():
        from scriptid.pipeline.flows.index import index_flow

        return index_flow(options)
