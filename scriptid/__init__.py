"""Find the writing system of every page, block and line in an archive of scans."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scriptid.errors import ScriptidError as ScriptidError
    from scriptid.explorer.server import serve as serve
    from scriptid.index.queries import count as count
    from scriptid.index.queries import query as query
    from scriptid.index.queries import skipped as skipped
    from scriptid.index.queries import stream as stream
    from scriptid.index.queries import stream_sql as stream_sql
    from scriptid.index.results import drop_model as drop_model
    from scriptid.index.results import list_models as list_models
    from scriptid.index.statistics import stats as stats
    from scriptid.pipeline.correcting import correct as correct
    from scriptid.pipeline.correcting import corrections as corrections
    from scriptid.pipeline.identification import identify as identify
    from scriptid.pipeline.indexing import index_archive as index_archive
    from scriptid.pipeline.model_changes import diff as diff
    from scriptid.pipeline.model_changes import fingerprint_of as fingerprint_of
    from scriptid.pipeline.preview import dry_run as dry_run
    from scriptid.pipeline.verification import verify as verify
    from scriptid.routing.catalogue import check_catalogue as check_catalogue
    from scriptid.routing.exports import export as export
    from scriptid.routing.ocr import ocr as ocr
    from scriptid.routing.work_lists import route as route
    from scriptid.training.charts import save_charts as save_charts
    from scriptid.training.evaluation import evaluate as evaluate
    from scriptid.training.synthesis import synth as synth
    from scriptid.training.teaching import train as train

# ONNX Runtime reports to its maker from native code, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Each is imported on first use, so that labelling one page does not wait for Dask or DuckDB.
_HOMES = {
    "ScriptidError": "errors",
    "check_catalogue": "routing.catalogue",
    "correct": "pipeline.correcting",
    "corrections": "pipeline.correcting",
    "count": "index.queries",
    "diff": "pipeline.model_changes",
    "drop_model": "index.results",
    "dry_run": "pipeline.preview",
    "evaluate": "training.evaluation",
    "export": "routing.exports",
    "fingerprint_of": "pipeline.model_changes",
    "identify": "pipeline.identification",
    "index_archive": "pipeline.indexing",
    "list_models": "index.results",
    "ocr": "routing.ocr",
    "query": "index.queries",
    "route": "routing.work_lists",
    "save_charts": "training.charts",
    "serve": "explorer.server",
    "skipped": "index.queries",
    "stats": "index.statistics",
    "stream": "index.queries",
    "stream_sql": "index.queries",
    "synth": "training.synthesis",
    "train": "training.teaching",
    "verify": "pipeline.verification",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
