"""Joins archive, vision and index: one page at a time, or a whole archive on a Dask cluster."""
