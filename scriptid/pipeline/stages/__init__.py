"""The stages of an indexing run, which mostly run on the workers.

`expansion`, `digests` and `old_scans` serve planning. `shard` then leads each shard through
`screening`, `analysis` and `commits`, and `maintenance` ends the run.
"""
