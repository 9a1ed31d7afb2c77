"""Makes corrections in an index.

`steps` adds them to the log, and `publishing` rewrites the shards that do not show them yet.
"""
