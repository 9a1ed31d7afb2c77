"""Find the writing system of every page, block and line in an archive of scans."""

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

# Each is imported on first use, so that labelling one page does not wait for Dask or DuckDB.
_HOMES = {
    "ScriptidError": "errors",
    "dry_run": "pipeline.preview",
    "identify": "pipeline.identification",
    "index_archive": "pipeline.indexing",
    "query": "index.queries",
    "skipped": "index.queries",
    "stats": "index.statistics",
    "stream": "index.queries",
    "verify": "pipeline.verification",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
