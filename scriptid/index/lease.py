"""The lock that lets only one run write to an index at a time.

Its holder renews it every few seconds. It is free once it has been released, has not been renewed
for a while, or its holder's process is known to be dead.
"""

import json
import logging
import math
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Self

import psutil

from scriptid.errors import FatalError, ScriptidError
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import Conflict, Store

logger = logging.getLogger(__name__)

LOCK = "lock.json"
LEASE = 60.0  # seconds after its last renewal at which a run on another host counts as dead
RENEWAL = 10.0  # seconds between renewals
POLL = 0.1  # seconds between looks at a lock that is held briefly
NOTICE = 10.0  # seconds of such waiting after which the user is told
START_TIME_ERROR = 2.0  # seconds. A process's start time depends on the boot time, which is rounded


@dataclass(frozen=True)
class Lock:
    """The content of the lock file. Its field names are stored."""

    run: str | None = None  # None once released
    host: str = ""
    pid: int = 0
    born: float = 0  # when the process started, which tells it from a later one with the same pid
    renewed: float = 0  # in seconds since 1970
    # The shards where a commit may be under way. None means that it could be any of them.
    writing: tuple[int, ...] | None = ()
    is_brief: bool = False  # held for a commit or an upgrade, so others wait and are not refused

    @classmethod
    def parse(cls, data: bytes | None) -> Self:
        """Read the lock file. One that is missing, or damaged as by a power cut, is free."""
        try:
            return cls() if data is None else cls(**json.loads(data))
        except (ValueError, TypeError):
            return cls(writing=None)

    def is_held(self) -> bool:
        """Say whether a live run holds the lock. On another host, only its renewals can tell."""
        if self.run is None or time.time() > self.renewed + LEASE:
            return False
        if self.host != socket.gethostname():
            return True
        try:
            process = psutil.Process(self.pid)
            is_same = abs(process.create_time() - self.born) < START_TIME_ERROR
            return is_same and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


def require_holder(store: Store, run: str) -> str | None:
    """Return the lock file's tag, or raise `FatalError` if `run` no longer holds the lock."""
    data, tag = store.read_tagged(LOCK)
    if Lock.parse(data).run != run:
        raise FatalError(
            f"This run has lost its lock on {store.url}, so it writes no more. "
            "Let the other run end, and then run this one again."
        )
    return tag


class Lease:
    """A context manager that takes the lock for one run, renews it in a thread, and releases it.

    `writing` holds the shards where a commit may be under way, and is saved in the lock file. It
    starts with those that the previous holder left, so that this run can repair them.
    """

    def __init__(self, store: Store, run: str, is_brief: bool = False) -> None:
        self.store = store
        self.run = run
        self.writing: set[int] = set()
        self._mutex = threading.Lock()
        self._ended = threading.Event()
        self._lock = Lock(
            run=run,
            host=socket.gethostname(),
            pid=os.getpid(),
            born=psutil.Process().create_time(),
            is_brief=is_brief,
        )

    def __enter__(self) -> Self:
        while True:
            found, tag = self._wait_until_free()
            self.writing = set(self._all_shards() if found.writing is None else found.writing)
            with suppress(Conflict):  # another run has taken it first
                self._save(tag, self.run)
                break
        threading.Thread(target=self._keep_renewing, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        with suppress(ScriptidError):  # a lock that cannot be released runs out
            self._renew(None)

    @contextmanager
    def committing(self, shard: int) -> Iterator[None]:
        """List a shard in the lock during the block. After an error it stays there for repair."""
        self.begin_commit(shard)
        yield
        self.end_commit(shard)

    def begin_commit(self, shard: int) -> None:
        """Save in the lock file that this shard is about to be written."""
        if shard not in self.writing:
            self.writing.add(shard)
            try:
                retry_on_outage(lambda: self._renew(self.run))
            except ScriptidError:
                self.end_commit(shard)  # so that another try saves the lock again
                raise

    def end_commit(self, shard: int) -> None:
        """Note that a shard is no longer being written. The next renewal saves that."""
        self.writing.discard(shard)

    def _wait_until_free(self) -> tuple[Lock, str | None]:
        """Wait for a brief holder to finish, and return the free lock with its tag.

        Raises `ScriptidError` at once if the holder is a whole run.
        """
        notice_at = time.monotonic() + NOTICE
        while True:
            data, tag = self.store.read_tagged(LOCK)
            found = Lock.parse(data)
            if found.run == self.run or not found.is_held():
                return found, tag
            holder = f"process {found.pid} on {found.host}"
            if not found.is_brief:
                raise ScriptidError(
                    f"Another run is writing to {self.store.url} ({holder}). "
                    f"If it has died, try again in {LEASE:.0f} seconds."
                )
            if time.monotonic() > notice_at:
                logger.warning("Waiting for %s, which is writing to %s", holder, self.store.url)
                notice_at = math.inf
            time.sleep(POLL)

    def _all_shards(self) -> list[int]:
        stems = (name.partition(".")[0] for name in self.store.names("places"))
        return [int(stem) for stem in stems if stem.isdecimal()]

    def _keep_renewing(self) -> None:
        while not self._ended.wait(RENEWAL):
            with suppress(ScriptidError):  # the next commit reports it
                self._renew(self.run)

    def _renew(self, holder: str | None) -> None:
        """Save the lock with the present time, if it is still ours. None releases it."""
        with self._mutex:
            while True:
                with suppress(Conflict):
                    return self._save(require_holder(self.store, self.run), holder)

    def _save(self, tag: str | None, holder: str | None) -> None:
        """Replace the lock file, or raise `Conflict` if it no longer has this tag."""
        writing = tuple(sorted(self.writing.copy()))
        lock = replace(self._lock, run=holder, renewed=time.time(), writing=writing)
        self.store.replace(LOCK, json.dumps(asdict(lock)).encode(), tag)
