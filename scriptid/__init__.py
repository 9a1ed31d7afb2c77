"""Find the writing system of every page, block and line in an archive of scans."""

import logging
import os

import lazy_loader

# ONNX Runtime reports to its maker from native code, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# The names are in `__init__.pyi`. Labelling one page then does not wait for Dask or DuckDB.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

logging.getLogger(__name__).addHandler(logging.NullHandler())
