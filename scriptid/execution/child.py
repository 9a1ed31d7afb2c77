"""The child process that makes a worker thread's calls, one at a time."""

import ctypes
import logging
import os
import pickle
import signal
import sys
import traceback
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from queue import SimpleQueue

from scriptid.errors import ScriptidError
from scriptid.execution import heartbeat
from scriptid.execution.messages import Reply
from scriptid.storage import waiting

PR_SET_PDEATHSIG = 1  # from Linux's prctl.h: send this process a signal when its parent dies


def main(channel: int, shared_file: int) -> None:
    """Answer each request on the socket `channel`, and keep the heartbeat in `shared_file`.

    Both are file descriptors that the supervisor has passed on.
    """
    if sys.platform == "linux":  # end with the supervisor, even while hung
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    # If a program that a call starts kept the socket open, the supervisor would not notice a crash.
    os.set_inheritable(channel, False)
    beat = heartbeat.share(shared_file)
    waiting.observe(beat.note_wait, beat.restart_clock)
    logs: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logger = logging.getLogger("scriptid")
    logger.addHandler(QueueHandler(logs))
    connection = Connection(channel)
    while True:
        try:
            request = connection.recv_bytes()
        except (EOFError, OSError):
            return
        reply = _answer(request, logger)
        reply.logs = [logs.get() for _ in range(logs.qsize())]
        connection.send_bytes(pickle.dumps(reply))
        del request, reply  # free their memory while waiting for the next


def _answer(request: bytes, logger: logging.Logger) -> Reply:
    """Make the call in a request, which is a pickled pair of a log level and a function."""
    try:
        level, call = pickle.loads(request)
        logger.setLevel(level)
        return Reply(call())
    except Exception as error:
        # Not every library's errors can be unpickled.
        sent = error if isinstance(error, ScriptidError | OSError) else RuntimeError(repr(error))
        sent.add_note(f"On a worker:\n{traceback.format_exc()}")
        return Reply(error=sent)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
