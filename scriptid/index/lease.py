"""One run at a time: the lock, which its holder renews and a dead holder loses."""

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
RENEWAL = 10.0
POLL = 0.1  # seconds between looks at a lock that is held briefly
NOTICE = 10.0  # seconds of such waiting after which the user is told


@dataclass(frozen=True)
class Lock:
    run: str | None = None  # None once released
    host: str = ""
    pid: int = 0
    born: float = 0  # tells the process from a later one with the same number
    renewed: float = 0
    writing: tuple[int, ...] | None = ()  # the shards where a commit may be under way; None is any
    is_brief: bool = False  # held for a commit or an upgrade, so others wait and are not refused

    @classmethod
    def parse(cls, data: bytes | None) -> Self:
        """A damaged lock, as a power cut may leave, is free."""
        try:
            return cls() if data is None else cls(**json.loads(data))
        except (ValueError, TypeError):
            return cls(writing=None)

    def is_held(self) -> bool:
        if self.run is None or time.time() > self.renewed + LEASE:
            return False
        if self.host != socket.gethostname():
            return True
        try:
            process = psutil.Process(self.pid)
            is_same = abs(process.create_time() - self.born) < 2  # the boot time is rounded
            return is_same and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


def require_holder(store: Store, run: str) -> str | None:
    """Return the lock's tag, provided that this run holds it."""
    data, tag = store.read_tagged(LOCK)
    if Lock.parse(data).run != run:
        raise FatalError(
            f"This run has lost its lock on {store.url}, so it writes no more. "
            "Let the other run end, and then run this one again."
        )
    return tag


class Lease:
    """Holds the lock for one run. `writing` starts with the shards left by the run before."""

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
            with suppress(Conflict):
                self._save(tag, self.run)
                break
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        with suppress(ScriptidError):  # a lock that cannot be released runs out
            self._renew(None)

    @contextmanager
    def committing(self, shard: int) -> Iterator[None]:
        """Note a commit in the lock until it has ended well, so that the next run can mend it."""
        self.announce(shard)
        yield
        self.settle(shard)

    def announce(self, shard: int) -> None:
        if shard not in self.writing:
            self.writing.add(shard)
            try:
                retry_on_outage(lambda: self._renew(self.run))
            except ScriptidError:
                self.settle(shard)  # so that another try does not take it for announced
                raise

    def settle(self, shard: int) -> None:
        self.writing.discard(shard)

    def _wait_until_free(self) -> tuple[Lock, str | None]:
        """Return the lock and its tag. Only a holder that is not brief makes this raise."""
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

    def _keep(self) -> None:
        while not self._ended.wait(RENEWAL):
            with suppress(ScriptidError):  # the next commit reports it
                self._renew(self.run)

    def _renew(self, holder: str | None) -> None:
        with self._mutex:
            while True:
                with suppress(Conflict):
                    return self._save(require_holder(self.store, self.run), holder)

    def _save(self, tag: str | None, holder: str | None) -> None:
        writing = tuple(sorted(self.writing.copy()))
        lock = replace(self._lock, run=holder, renewed=time.time(), writing=writing)
        self.store.replace(LOCK, json.dumps(asdict(lock)).encode(), tag)
