"""The Parquet index: its layout, its commits and its queries. `docs/index.md` has the design."""
