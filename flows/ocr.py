"""The flow behind `scriptid ocr`, as `ocr.yaml` deploys it."""

from scriptid.flows import ocr

ocr_flow = ocr.ocr_flow.with_options(retries=2, retry_delay_seconds=90)
