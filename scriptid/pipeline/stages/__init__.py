"""The stages of an indexing run, which mostly run on the workers.

`shard` leads each shard through `screening`, `analysis` and `commits`. `maintenance` ends the run.
"""
