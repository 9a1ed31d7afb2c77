"""The public function of each long job. It starts the job's flow, or else runs without Prefect.

Each imports its job only when it is called, and Prefect only if it is wanted. `ocr`, `export` and
`audit` are often run on a few pages, so they use Prefect only if the user may have a server. Before
Prefect starts, which takes seconds, each checks its arguments or that the index exists.
"""

from typing import TYPE_CHECKING

from scriptid.exports.options import Exported, ExportOptions
from scriptid.flows.api import prefect_api
from scriptid.flows.settings import may_have_server
from scriptid.index.manifest import open_index
from scriptid.jobs.options import taking
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.summary import IndexSummary
from scriptid.recognition.audit.options import AuditOptions
from scriptid.recognition.options import OcrOptions, OcrSummary

if TYPE_CHECKING:
    from scriptid.recognition.audit.run import AuditReport


@taking(IndexOptions)
def index_archive(options: IndexOptions) -> IndexSummary:
    """Analyse the pages of an archive that its index lacks, and drop those that have left.

    The keywords are the options of `scriptid index`. `model` may also be a loaded model, and
    `scheduler` a Dask cluster.
    """
    from scriptid.pipeline.context import RunContext
    from scriptid.pipeline.run import run_index

    if not options.prefect:
        return run_index(options)
    RunContext.prepare(options)  # a mistake should not have to wait for Prefect to start
    with prefect_api():
        from scriptid.flows.index import index_flow

        return index_flow(options)


@taking(OcrOptions)
def ocr(options: OcrOptions) -> OcrSummary:
    """Read the pages that lack text, into the index and into `DOCUMENT/PAGE.txt` below `out`.

    `format` is any of txt, hocr, alto, page and pdf. `languages`, or else a `catalogue`'s for each
    document, overrule those that would be found. They, `routes` and `min_confidence` are remembered
    for later runs. `redo` reads only the pages that `audit` lists. With `dry_run`, nothing is
    changed, and the summary has a `forecast`.
    """
    from scriptid.recognition.run import run_ocr

    if options.dry_run or not (options.prefect and may_have_server()):
        return run_ocr(options)
    open_index(options.index)
    with prefect_api():
        from scriptid.flows.ocr import ocr_flow

        return ocr_flow(options)


@taking(ExportOptions)
def export(options: ExportOptions) -> Exported:
    """Write `DOCUMENT/PAGE.xml` or the like, or one file a document, in the folder `out`.

    The same call later writes only what has changed. With `images`, `out` is an OCR-D workspace:
    the pages' files, their images and `mets.xml`.
    """
    from scriptid.exports.run import run_export

    if not (options.prefect and may_have_server()):
        return run_export(options)
    open_index(options.index)
    with prefect_api():
        from scriptid.flows.export import export_flow

        return export_flow(options)


@taking(AuditOptions)
def audit(options: AuditOptions) -> "AuditReport":
    """Compare each page's existing text with the scripts that the index found in its image."""
    from scriptid.recognition.audit.run import run_audit

    if not (options.prefect and may_have_server()):
        return run_audit(options)
    open_index(options.index)
    with prefect_api():
        from scriptid.flows.audit import audit_flow

        return audit_flow(options)
