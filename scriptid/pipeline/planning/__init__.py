"""Compares an archive with its index, and works out what a run has to do.

`listing` finds the archive's pages. `identity` decides whether each is new, unchanged, moved or
rescanned, and is the file to read first. `plan` decides what each page still needs, and cuts that
work into shards. Workers open the documents for this in `expansion`, and hash pages in `digests`.

The tables may have millions of rows, so they are kept in DuckDB (`workspace`), and one step hands
them to the next as Parquet files in the run's scratch folder.
"""
