"""The way into a run, with or without Prefect."""

from typing import Unpack

from scriptid.pipeline.embedded import prefect_api
from scriptid.pipeline.engine import Location
from scriptid.pipeline.job import Job
from scriptid.pipeline.options import Choices, Options
from scriptid.pipeline.run import run_index
from scriptid.pipeline.summary import Summary


def index_archive(
    archive: Location, index: Location, *, prefect: bool = True, **choices: Unpack[Choices]
) -> Summary:
    """Analyse the pages of an archive that its index lacks, and drop those that have left.

    A local cluster starts new Python processes, so call this under `if __name__ == "__main__":`.
    """
    options = Options.of(archive, index, choices)
    if not prefect:
        return run_index(options)
    Job.prepare(options)  # a mistake should not have to wait for Prefect to start
    with prefect_api():
        from scriptid.pipeline.flow import index_flow

        return index_flow(options)
