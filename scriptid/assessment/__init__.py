"""How often a model is wrong on an archive, and whether a new one is better.

`sample` draws pages at random, and people check them by giving each its script. `measuring` turns
those checks into error rates, and `verdict` compares two models on them. `strata`, `intervals` and
`estimates` are the statistics, and know no index.
"""
