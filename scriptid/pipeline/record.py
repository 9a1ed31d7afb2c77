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
def recorded(store: Store, run: str, describe: Callable[[], dict[str, Any]]) -> Iterator[list[str]]:
    """Write the record at the start, where it stays if the run is killed, and at the end.

    Gives the list of unexpected errors' tracebacks, for the run's pool to add to.
    """
    started, tracebacks = _now(), list[str]()

    def write(outcome: str, **more: object) -> None:
        record = {"outcome": outcome, "started": started, **more, **describe()}
        store.write(f"runs/{run}.json", json.dumps(record, indent=2).encode())

    write("unfinished")
    outcome, cause = "interrupted", None
    try:
        yield tracebacks
        outcome = "completed"
    except Exception as error:
        outcome, cause = "failed", str(error)
        if not isinstance(error, ScriptidError):
            tracebacks.append(traceback.format_exc())
            logger.info("An unexpected error ended run %s", run, exc_info=True)
        raise
    finally:
        with suppress(ScriptidError):  # what ended the run matters more than its record
            write(outcome, ended=_now(), error=cause, tracebacks=tracebacks)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
