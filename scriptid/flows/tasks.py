"""Makes Prefect tasks of a job's functions.

A task costs as much as a page's analysis or more, so there is one for each step and for each shard.
A shard's pages are plain Dask futures, which its task drives from a thread of the flow's process.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ParamSpec, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from scriptid.flows.reporting import PAGES_FAILED
from scriptid.jobs import Run, Shard, map_shards, shards
from scriptid.jobs.shards import ShardOutcome

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S", bound=Shard)


def as_task(function: Callable[P, R], **settings: Any) -> Task[P, R]:
    """Make a task that is named after its function, with any more of Prefect's `settings`.

    It is never cached, since the index is the only record of what has been done.
    """

    settings = {"name": function.__name__, "task_run_name": function.__name__} | settings
    return task(cache_policy=NO_CACHE, persist_result=False, **settings)(function)


def map_shard_tasks(
    run: Run, function: Callable[[Run, S], R], job_shards: Sequence[S], *, stage: str
) -> list[R]:
    """Run one task for each shard, and return their results in order.

    `Task.map` would start a fixed number at once. This starts as many as keep the cluster full,
    which depends on the shards' sizes and on how many workers have joined.
    """
    named = function.func if isinstance(function, partial) else function
    shard_task = as_task(
        _run_shard,
        name=named.__name__,
        description=named.__doc__,
        task_run_name=f"{stage} shard {{name}}",
        retries=shards.RETRIES,
        retry_delay_seconds=shards.RETRY_PAUSE,
        retry_condition_fn=lambda _task, _task_run, state: shards.is_worth_retrying(state.data),
    )

    def run_task(shard: Shard, attempt: Callable[[], ShardOutcome[R]]) -> ShardOutcome[R]:
        state = shard_task(shard.name, attempt, return_state=True)
        return state.result()  # type: ignore[return-value]

    return map_shards(run, function, job_shards, stage=stage, retrying=run_task)


def _run_shard(name: str, attempt: Callable[[], ShardOutcome[R]]) -> State[ShardOutcome[R]]:
    """Try a shard once, and return its state. Prefect uses `name` to name the task run."""
    outcome = attempt()
    state_name = PAGES_FAILED if outcome.pages_failed else "Completed"
    return Completed(name=state_name, message=str(outcome), data=outcome)
