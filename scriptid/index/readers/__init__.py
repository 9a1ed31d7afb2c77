"""Gives DuckDB one whole version of each shard's file, while commits replace those files."""
