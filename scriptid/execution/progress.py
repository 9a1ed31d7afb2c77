"""Tracks how far a run has come, and tells listeners such as the terminal and Prefect."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

LOG_INTERVAL = 15.0  # seconds between lines, where there is no terminal to redraw


@dataclass(frozen=True)
class Status:
    """How far one stage of a run has come. `total` is None while its pages are not yet known."""

    stage: str
    total: int | None = None
    done: int = 0
    failed: int = 0
    shards: int = 0
    shards_done: int = 0
    started: float = field(default_factory=time.monotonic)

    @property
    def is_complete(self) -> bool:
        """Whether all shards have ended, or in a stage without shards all pages."""
        return self.shards_done == self.shards if self.shards else self.done == self.total

    @property
    def rate(self) -> float:
        """Pages a second, since the stage started."""
        return self.done / max(time.monotonic() - self.started, 1e-3)

    @property
    def time_left(self) -> timedelta | None:
        if self.total is None or not self.done:
            return None
        return timedelta(seconds=round(max(self.total - self.done, 0) / self.rate))

    def __str__(self) -> str:
        if self.total is None:
            return f"{self.stage}: {self.done:,} pages" if self.done else self.stage
        pages = "page" if self.total == 1 else "pages"
        text = f"{self.stage}: {self.done:,} of {self.total:,} {pages}"
        if self.done:
            text += f", {self.rate:,.1f} a second, {self.time_left} left, {self.failed:,} failed"
        if self.shards > 1:
            text += f", {self.shards_done:,} of {self.shards:,} shards"
        return text


Listener = Callable[[Status], None]


class Progress:
    """Holds a run's current `Status`, and tells its listeners of each change, from any thread."""

    def __init__(self, *listeners: Listener) -> None:
        self.listeners = listeners
        self.status = Status("Starting")
        self._lock = threading.Lock()

    def start(self, stage: str, total: int | None = None, shards: int = 0) -> None:
        """Begin a new stage, with its counts at 0."""
        with self._lock:
            self._tell(Status(stage, total, shards=shards))

    def advance(self, done: int, failed: int = 0) -> None:
        with self._lock:
            now = self.status
            self._tell(replace(now, done=now.done + done, failed=now.failed + failed))

    def end_shard(self) -> None:
        with self._lock:
            self._tell(replace(self.status, shards_done=self.status.shards_done + 1))

    def _tell(self, status: Status) -> None:
        self.status = status
        for listener in self.listeners:
            listener(status)


def throttle(listener: Listener, interval: float) -> Listener:
    """Wrap a listener, so that it hears a stage's start and end, and otherwise once an interval."""
    last_time = 0.0
    last_started = None  # of the stage that was passed on last

    def listen(status: Status) -> None:
        nonlocal last_time, last_started
        is_start = status.started != last_started
        if is_start or status.is_complete or time.monotonic() > last_time + interval:
            last_time = time.monotonic()
            last_started = status.started
            listener(status)

    return listen


def _print_line(status: Status) -> None:
    if status.total != 0:  # a stage with no pages is not worth a line
        print(status, file=sys.stderr, flush=True)


@contextmanager
def on_console(is_wanted: bool) -> Iterator[Listener]:
    """Give a listener that draws a bar on standard error, or logs lines where that is a file."""
    console = Console(stderr=True)
    if not is_wanted:
        yield lambda _: None
    elif not console.is_terminal:
        yield throttle(_print_line, LOG_INTERVAL)
    else:
        columns = BarColumn(20), TextColumn("{task.description}")
        with Bar(*columns, console=console, transient=True, refresh_per_second=4) as bar:
            task = bar.add_task("Starting", total=None)
            yield lambda now: bar.update(
                task, description=str(now), total=now.total, completed=now.done if now.total else 0
            )
