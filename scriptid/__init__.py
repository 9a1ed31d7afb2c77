"""Find the writing system of every page, block and line in an archive of scans."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scriptid.errors import ScriptidError as ScriptidError
    from scriptid.explorer.server import serve as serve
    from scriptid.exports.catalogue.check import check_catalogue as check_catalogue
    from scriptid.exports.run import export as export
    from scriptid.index.queries.rows import count as count
    from scriptid.index.queries.rows import query as query
    from scriptid.index.queries.rows import skipped as skipped
    from scriptid.index.queries.rows import stream as stream
    from scriptid.index.queries.rows import stream_sql as stream_sql
    from scriptid.index.queries.statistics import stats as stats
    from scriptid.index.results import drop_model as drop_model
    from scriptid.index.results import list_models as list_models
    from scriptid.pipeline.correcting import correct as correct
    from scriptid.pipeline.correcting import corrections as corrections
    from scriptid.pipeline.identification import identify as identify
    from scriptid.pipeline.indexing import index_archive as index_archive
    from scriptid.pipeline.model_changes import diff as diff
    from scriptid.pipeline.model_changes import fingerprint_of as fingerprint_of
    from scriptid.pipeline.preview import dry_run as dry_run
    from scriptid.pipeline.verification import verify as verify
    from scriptid.recognition.run import ocr as ocr
    from scriptid.recognition.work_lists import route as route
    from scriptid.training.evaluation.charts import save_charts as save_charts
    from scriptid.training.evaluation.metrics import evaluate as evaluate
    from scriptid.training.synthesis.output import synth as synth
    from scriptid.training.teaching.train import train as train

# ONNX Runtime reports to its maker from native code, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Each is imported on first use, so that labelling one page does not wait for Dask or DuckDB.
_HOMES = {
    "ScriptidError": "errors",
    "check_catalogue": "exports.catalogue.check",
    "correct": "pipeline.correcting",
    "corrections": "pipeline.correcting",
    "count": "index.queries.rows",
    "diff": "pipeline.model_changes",
    "drop_model": "index.results",
    "dry_run": "pipeline.preview",
    "evaluate": "training.evaluation.metrics",
    "export": "exports.run",
    "fingerprint_of": "pipeline.model_changes",
    "identify": "pipeline.identification",
    "index_archive": "pipeline.indexing",
    "list_models": "index.results",
    "ocr": "recognition.run",
    "query": "index.queries.rows",
    "route": "recognition.work_lists",
    "save_charts": "training.evaluation.charts",
    "serve": "explorer.server",
    "skipped": "index.queries.rows",
    "stats": "index.queries.statistics",
    "stream": "index.queries.rows",
    "stream_sql": "index.queries.rows",
    "synth": "training.synthesis.output",
    "train": "training.teaching.train",
    "verify": "pipeline.verification",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
