"""The entry point that `prefect.yaml` deploys. It is the flow that `scriptid index` runs."""

from scriptid.pipeline.flows.index import index_flow

__all__ = ["index_flow"]
