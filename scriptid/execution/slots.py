"""Divides a cluster among the driver's threads, each of which sends the batches of one shard.

The driver is the process that runs the command, and a shard is a few thousand pages of an archive.
"""

import threading
from queue import SimpleQueue
from typing import Any

from scriptid.errors import FatalError

# The queue on which a thread waits for its calls to end. None is put on it just to wake the thread.
Inbox = SimpleQueue[Any]


class Slots:
    """Counts the calls under way on a cluster. A slot is room for one call.

    A thread keeps the slots that it has for as long as it has calls to put in them. A slot that it
    leaves empty goes to the thread that has waited longest. If none is waiting, `admit` lets a new
    thread start. So shards end roughly in order, and no more of them are under way than it takes to
    fill the cluster.

    At most `most_preparing` threads may have been admitted without submitting anything yet, as
    when they are still reading their shard's plan.
    """

    def __init__(self, capacity: int, most_preparing: int) -> None:
        self._capacity = capacity
        self._most_preparing = most_preparing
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
        """Say whether a slot is free. If not, queue the inbox to be woken when one is."""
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
        """Take a thread that has finished out of the queue, and offer any free slot to the next."""
        with self._changed:
            self._queue.pop(inbox, None)
            self._offer()

    def pass_on(self) -> None:
        """Offer the free slots to others, since this thread has nothing more to submit for now.

        From here on, the thread no longer counts as preparing.
        """
        with self._changed:
            if self._admitted:
                self._prepared.add(threading.get_ident())
            self._offer()

    def admit(self) -> bool:
        """Wait until the caller should start another thread. Returns False if the run stops."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_stopped or self._needs_thread())
            if self._is_stopped:
                return False
            self._admitted += 1
            return True

    def leave(self) -> None:
        """Note the end of a thread that was admitted."""
        with self._changed:
            self._admitted -= 1
            self._prepared.discard(threading.get_ident())
            self._offer()

    def stop(self) -> None:
        """Admit no more threads, and make `require_running` raise in those under way."""
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()

    def require_running(self) -> None:
        if self._is_stopped:
            raise FatalError("The run is stopping.")

    def _needs_thread(self) -> bool:
        """Say whether a slot is idle that no running thread wants, and another thread may start."""
        has_idle_slot = self._used < self._capacity and not self._queue
        preparing = self._admitted - len(self._prepared)
        # During an outage every thread leaves its slots empty, which must not start all shards.
        is_crowded = self._admitted >= self._capacity + self._most_preparing
        return has_idle_slot and preparing < self._most_preparing and not is_crowded

    def _offer(self) -> None:
        """If a slot is free, wake the first thread in the queue, or else the caller of `admit`."""
        if self._used >= self._capacity:
            return
        if self._queue:
            inbox = next(iter(self._queue))
            del self._queue[inbox]
            inbox.put(None)
        else:
            self._changed.notify_all()
