"""One run at a time: the lock, which its holder renews and a dead holder loses."""

import json
import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Self

import psutil

from scriptid.errors import ScriptidError
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import Conflict, Store

LOCK = "lock.json"
LEASE = 60.0  # seconds after its last renewal at which a run on another host counts as dead
RENEWAL = 10.0


@dataclass(frozen=True)
class Lock:
    run: str | None = None  # None once released
    host: str = ""
    pid: int = 0
    born: float = 0  # tells the process from a later one with the same number
    renewed: float = 0
    writing: tuple[int, ...] | None = ()  # the shards where a commit may be under way; None is any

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
        raise ScriptidError(
            f"This run has lost its lock on {store.url}, so it writes no more. "
            "Let the other run end, and then run this one again."
        )
    return tag


class Lease:
    """Holds the lock for one run. `writing` starts with the shards left by the run before."""

    def __init__(self, store: Store, run: str) -> None:
        self.store, self.run = store, run
        self.writing: set[int] = set()
        self._mutex, self._ended = threading.Lock(), threading.Event()
        self._lock = Lock(run, socket.gethostname(), os.getpid(), psutil.Process().create_time())

    def __enter__(self) -> Self:
        while True:
            data, tag = self.store.read_tagged(LOCK)
            found = Lock.parse(data)
            if found.run != self.run and found.is_held():
                raise ScriptidError(
                    f"Another run is writing to {self.store.url} (process {found.pid} on "
                    f"{found.host}). If it has died, try again in {LEASE:.0f} seconds."
                )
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

    def announce(self, shard: int) -> None:
        """Note a commit before it starts, so that the next run can fence it off."""
        if shard not in self.writing:
            self.writing.add(shard)
            retry_on_outage(lambda: self._renew(self.run))

    def settle(self, shard: int) -> None:
        self.writing.discard(shard)

    def _all_shards(self) -> list[int]:
        stems = (name.partition(".")[0] for name in self.store.names("state"))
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
