"""What a child process is doing, in memory that its supervisor can read even while it hangs."""

import ctypes
import math
import mmap

NO_ITEM = -1  # the position between batches


class Heartbeat(ctypes.Structure):
    """The child writes these fields, and the supervisor times how long they stay the same."""

    _fields_ = (
        ("position", ctypes.c_int64),  # of the item under way in its batch, or NO_ITEM
        ("steps", ctypes.c_int64),  # how often the clock was restarted
        ("allowance", ctypes.c_double),  # seconds that may pass before the next restart
        # How often it began to wait for storage. This tells one stalled wait from many short ones.
        ("waits", ctypes.c_int64),
        ("depth", ctypes.c_int64),  # how many nested waits are under way now
    )

    def reset(self) -> None:
        """Prepare for a new call, which has no time limit until it begins an item."""
        self.position = NO_ITEM
        self.allowance = math.inf
        self.depth = 0

    def restart_clock(self) -> None:
        self.steps += 1

    def note_wait(self, begins: bool) -> None:
        """Note that a wait for storage begins or ends."""
        if begins:
            self.waits += 1
            self.depth += 1
        else:
            self.depth -= 1


_current = Heartbeat()  # outside a child process, this is written and never read


def in_file(descriptor: int) -> Heartbeat:
    """Return the heartbeat that every process with this file open shares."""
    return Heartbeat.from_buffer(mmap.mmap(descriptor, ctypes.sizeof(Heartbeat)))


def share(descriptor: int) -> Heartbeat:
    """Keep this process's heartbeat in a file from now on."""
    global _current
    _current = in_file(descriptor)
    return _current


def begin_item(position: int, seconds: float) -> None:
    """Note that work begins on the item at this position in its batch, with a time limit."""
    _current.position = position
    allow(seconds)


def allow(seconds: float) -> None:
    """Give the item under way `seconds` from now. Time spent waiting for storage does not count."""
    _current.restart_clock()
    _current.allowance = seconds
