"""The record that each run leaves in the index's `runs` folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime

from scriptid.errors import ScriptidError
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.summary import Summary


@contextmanager
def recorded(context: RunContext, summary: Summary) -> Iterator[None]:
    """Write the record at the start, where it stays if the run is killed, and at the end."""
    started = _now()

    def write(outcome: str, **more: str | None) -> None:
        settings = asdict(context.method.settings)
        record = {"outcome": outcome, "started": started, **more, "settings": settings}
        text = json.dumps(record | asdict(summary), indent=2)
        context.store.write(f"runs/{summary.run}.json", text.encode())

    write("unfinished")
    outcome, cause = "interrupted", None
    try:
        yield
        outcome = "completed"
    except Exception as error:
        outcome, cause = "failed", str(error)
        raise
    finally:
        with suppress(ScriptidError):  # what ended the run matters more than its record
            write(outcome, ended=_now(), error=cause)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
