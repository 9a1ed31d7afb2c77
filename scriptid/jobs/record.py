"""The record that each run leaves in the index's `runs` folder."""

import json
import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from scriptid.errors import ScriptidError
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)


@contextmanager
def recorded(
    store: Store, run: str, describe: Callable[[], dict[str, Any]], tracebacks: list[str]
) -> Iterator[None]:
    """Write a run's record before the block, with the outcome "unfinished", and again after it.

    The first record stays if the run is killed. `describe` gives the job's own fields. `tracebacks`
    are those of unexpected errors, which the run's pool adds to meanwhile.
    """
    started = _now()

    def write(outcome: str, **more: object) -> None:
        record = {"outcome": outcome, "started": started, **more, **describe()}
        store.write(f"runs/{run}.json", json.dumps(record, indent=2).encode())

    write("unfinished")
    outcome, cause = "interrupted", None
    try:
        yield
        outcome = "completed"
    except Exception as error:
        outcome, cause = "failed", str(error)
        if not isinstance(error, ScriptidError) or error.__cause__:
            tracebacks.append(traceback.format_exc())
            logger.info("An error ended run %s", run, exc_info=True)
        raise
    finally:
        with suppress(ScriptidError):  # what ended the run matters more than its record
            write(outcome, ended=_now(), error=cause, tracebacks=tracebacks)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
