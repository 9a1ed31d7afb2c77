"""The Parquet index: its tables, its commits and its queries.

An index is cut into shards of about 5,000 pages. Each shard has a stored state of three tables
(`places`, `results` and `transcripts`), from which its public tables (`pages`, `regions` and
`text`) are derived. Read `schema`, `state` and `shards` first. `docs/architecture.md` explains the
design.
"""
