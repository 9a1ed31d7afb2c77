"""Find the writing system of every page, block and line in an archive of scans."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scriptid.errors import ScriptidError as ScriptidError
    from scriptid.index.queries import query as query
    from scriptid.index.queries import skipped as skipped
    from scriptid.index.queries import stream as stream
    from scriptid.index.statistics import stats as stats
    from scriptid.pipeline.identification import identify as identify
    from scriptid.pipeline.indexing import index_archive as index_archive
    from scriptid.pipeline.preview import dry_run as dry_run
    from scriptid.pipeline.verification import verify as verify
    from scriptid.training.charts import save_charts as save_charts
    from scriptid.training.evaluation import evaluate as evaluate
    from scriptid.training.synthesis import synth as synth

# ONNX Runtime reports to its maker from native code, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Each is imported on first use, so that labelling one page does not wait for Dask or DuckDB.
_HOMES = {
    "ScriptidError": "errors",
    "dry_run": "pipeline.preview",
    "evaluate": "training.evaluation",
    "identify": "pipeline.identification",
    "index_archive": "pipeline.indexing",
    "query": "index.queries",
    "save_charts": "training.charts",
    "skipped": "index.queries",
    "stats": "index.statistics",
    "stream": "index.queries",
    "synth": "training.synthesis",
    "verify": "pipeline.verification",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
