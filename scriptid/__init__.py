"""Find the writing system of every page, block and line in an archive of scans."""

import logging

import lazy_loader

# The names are in `__init__.pyi`. Labelling one page then does not wait for Dask or DuckDB.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

logging.getLogger(__name__).addHandler(logging.NullHandler())
