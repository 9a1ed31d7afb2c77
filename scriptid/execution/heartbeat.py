"""What a child process is doing, in memory that its supervisor can read even while it hangs."""

import ctypes
import math
import mmap


class Heartbeat(ctypes.Structure):
    _fields_ = (
        ("position", ctypes.c_int64),  # of the item under way in its batch, or -1
        ("steps", ctypes.c_int64),  # how often the clock was restarted
        ("allowance", ctypes.c_double),  # seconds for this step
        ("waits", ctypes.c_int64),  # how often it began to wait for storage
        ("depth", ctypes.c_int64),  # the waits that it is inside
    )

    def reset(self) -> None:
        self.position, self.allowance, self.depth = -1, math.inf, 0

    def restart_clock(self) -> None:
        self.steps += 1

    def note_wait(self, begins: bool) -> None:
        self.waits += begins
        self.depth += 1 if begins else -1


_current = Heartbeat()  # nobody reads it, unless it is shared


def in_file(descriptor: int) -> Heartbeat:
    """Return the heartbeat that every process with this file open shares."""
    return Heartbeat.from_buffer(mmap.mmap(descriptor, ctypes.sizeof(Heartbeat)))


def share(descriptor: int) -> Heartbeat:
    """Keep this process's heartbeat in a file from now on."""
    global _current
    _current = in_file(descriptor)
    return _current


def begin_item(position: int, seconds: float) -> None:
    _current.position = position
    allow(seconds)


def allow(seconds: float) -> None:
    """Restart the clock of the item under way. Time spent waiting for storage does not count."""
    _current.restart_clock()
    _current.allowance = seconds
