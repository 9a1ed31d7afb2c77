"""Runs any function over pages on Dask. It knows no model and no index."""
