import logging
import pickle
from functools import partial

import pytest

from scriptid.execution.batch import run_batch
from scriptid.execution.supervisor import Child
from tests.execution.work import HERE, obey


@pytest.mark.parametrize(
    ("memory_limit", "cause", "is_stall"), [(None, "stalled", True), (1, "out of memory", False)]
)
def test_a_child_is_ended_past_a_limit(monkeypatch, memory_limit, cause, is_stall):
    monkeypatch.setattr("scriptid.execution.supervisor.LONGEST_STALL", 0.3)
    call = partial(run_batch, HERE, [("wait", 600)], work=obey, pack=list, timeout=600)
    child = Child()
    death = child.ask(pickle.dumps((logging.WARNING, call)), memory_limit)
    assert (cause in death.cause, death.is_stall) == (True, is_stall)
    assert child.process.poll() == -9
