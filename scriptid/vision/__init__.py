"""From a page's pixels to labelled regions. Nothing here knows files, Parquet, Dask or Prefect."""
