"""Shares a cluster's room for calls among the threads that drive it."""

import threading
from queue import SimpleQueue
from typing import Any

from scriptid.errors import FatalError

Inbox = SimpleQueue[Any]  # where a thread waits for its calls to end; None only wakes it


class Slots:
    """A thread keeps the slots that it has for as long as it has calls to put in them.

    A slot that it leaves empty goes to the thread that has waited longest. If none is waiting,
    `admit` lets a new thread start. So shards end roughly in order, and no more of them are under
    way than it takes to fill the cluster.
    """

    def __init__(self, capacity: int, most_preparing: int) -> None:
        self._capacity = capacity
        self._most_preparing = most_preparing  # threads that are yet to submit a call
        self._used = 0
        self._admitted = 0
        self._prepared: set[int] = set()  # those admitted threads that have begun to submit
        self._queue: dict[Inbox, None] = {}  # those that want a slot, in order
        self._is_stopped = False
        self._changed = threading.Condition()

    def resize(self, capacity: int) -> None:
        with self._changed:
            self._capacity = capacity

    def has_room(self, inbox: Inbox) -> bool:
        """Say whether a slot is free. If not, the inbox is woken when one is."""
        with self._changed:
            if self._used < self._capacity:
                self._queue.pop(inbox, None)
                return True
            self._queue[inbox] = None
            return False

    def take(self) -> None:
        with self._changed:
            self._used += 1

    def give_back(self, count: int = 1) -> None:
        with self._changed:
            self._used -= count

    def withdraw(self, inbox: Inbox) -> None:
        with self._changed:
            self._queue.pop(inbox, None)
            self._offer()

    def pass_on(self) -> None:
        """Offer the free slots to others, since this thread has nothing more to submit for now."""
        with self._changed:
            if self._admitted:
                self._prepared.add(threading.get_ident())
            self._offer()

    def admit(self) -> bool:
        """Wait until the cluster needs another thread to drive it. False means that it stopped."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_stopped or self._needs_thread())
            self._admitted += not self._is_stopped
            return not self._is_stopped

    def leave(self) -> None:
        """Note the end of a thread that was admitted."""
        with self._changed:
            self._admitted -= 1
            self._prepared.discard(threading.get_ident())
            self._offer()

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()

    def require_running(self) -> None:
        if self._is_stopped:
            raise FatalError("The run is stopping.")

    def _needs_thread(self) -> bool:
        has_idle_slot = self._used < self._capacity and not self._queue
        preparing = self._admitted - len(self._prepared)
        # While storage is away, every thread waits and leaves its slots empty.
        is_crowded = self._admitted >= self._capacity + self._most_preparing
        return has_idle_slot and preparing < self._most_preparing and not is_crowded

    def _offer(self) -> None:
        if self._used >= self._capacity:
            return
        if self._queue:
            inbox = next(iter(self._queue))
            del self._queue[inbox]
            inbox.put(None)
        else:
            self._changed.notify_all()
