"""The Prefect flows, one for each long job. Begin with `index.py`.

A flow calls its job's functions as tasks, with one task for each shard (`tasks`), and shows the run
to an operator (`reporting`). `commands` has the public functions, which start a job's flow, or call
the same functions without Prefect. `api` and `server` give a flow a server where the user has none.
"""
