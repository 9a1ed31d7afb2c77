"""The way into a run, with or without Prefect."""

from scriptid.jobs.options import taking
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.flows.api import prefect_api
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.run import run_index
from scriptid.pipeline.summary import Summary


@taking(IndexOptions)
def index_archive(options: IndexOptions) -> Summary:
    """Analyse the pages of an archive that its index lacks, and drop those that have left.

    The keywords are the options of `scriptid index`. `model` may also be a loaded model.
    """
    if not options.prefect:
        return run_index(options)
    RunContext.prepare(options)  # a mistake should not have to wait for Prefect to start
    with prefect_api():
        from scriptid.pipeline.flows.index import index_flow

        return index_flow(options)
