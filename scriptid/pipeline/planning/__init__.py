"""Compares an archive with its index, and says what a run has to do.

`listing` finds what the archive holds, and `identity` says which scan each page is: read that one
first. `plan` says what each page still needs, and cuts that work into shards.

The tables may have millions of rows, so they are DuckDB's (`workspace`), and a step hands them to
the next as Parquet files in the run's scratch folder.
"""
