"""The frame that indexing, OCR, audit and export share. A job is a few plain functions:

    with open_run("index", options) as run:
        listing = discover(run, options)
        plan = make_plan(run, listing)
        results = map_shards(run, index_shard, plan.shards, stage="Analysing")
        return finish(run, plan, results)

`scriptid.flows` makes the same calls as Prefect tasks. Nothing here imports Prefect.
"""

import lazy_loader

# The command line reads `options` to show its help, which must not wait for the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
