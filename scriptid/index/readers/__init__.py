"""Readers that see one whole version of each shard's file, even while commits replace it.

`disk`, `s3` and `old` serve DuckDB. `parts` reads with Arrow alone.
"""
