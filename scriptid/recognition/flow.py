"""`scriptid ocr` as a Prefect flow, whose tasks drive plain Dask futures."""

from prefect import flow, get_run_logger

from scriptid.pipeline.flows.reporting import report_table
from scriptid.recognition.options import OcrOptions, OcrSummary, advice
from scriptid.recognition.run import run_ocr


@flow(name="scriptid-ocr", persist_result=False)
def ocr_flow(options: OcrOptions) -> OcrSummary:
    """Read the pages of an index that lack text."""
    summary = run_ocr(options)
    logger = get_run_logger()
    logger.info(
        f"{summary.pages_read:,} pages read, {summary.pages_failed:,} failed, "
        f"{summary.pages_unchanged:,} unchanged"
    )
    for warning in filter(None, [summary.not_stored, advice(summary.missing)]):
        logger.warning(warning)
    rows = [{"language": language, "pages": pages} for language, pages in summary.languages.items()]
    report_table(rows, "scriptid-languages", "Pages read, by language")
    return summary
