"""The flow behind `scriptid index`, as `prefect.yaml` deploys it."""

from scriptid.flows import index

# A run resumes, so another try costs little. By then a dead run's lock has run out, on any host.
index_flow = index.index_flow.with_options(retries=2, retry_delay_seconds=90)
