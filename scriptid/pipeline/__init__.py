"""Joins the archive, the model and the index, for one page at a time or for a whole archive.

`run` is `scriptid index`, and the place to start. `planning/` works out what a run has to do, and
`stages/` does it. `identification`, `correcting` and `verification` are the other commands.
"""
