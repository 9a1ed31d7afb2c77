"""The process that makes a worker thread's calls, one at a time, until its supervisor leaves."""

import ctypes
import logging
import os
import pickle
import signal
import sys
import traceback
from dataclasses import dataclass, field
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from scriptid.errors import ScriptidError
from scriptid.execution import heartbeat
from scriptid.storage import waiting

PR_SET_PDEATHSIG = 1


@dataclass
class Reply:
    result: Any = None
    error: Exception | None = None
    logs: list[logging.LogRecord] = field(default_factory=list)


def main(channel: int, shared_file: int) -> None:
    if sys.platform == "linux":  # end with the supervisor, even while hung
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    os.set_inheritable(channel, False)  # or a program that a call starts would hide a crash
    beat = heartbeat.share(shared_file)
    waiting.observe(beat.note_wait, beat.restart_clock)
    logs: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logger, connection = logging.getLogger("scriptid"), Connection(channel)
    logger.addHandler(QueueHandler(logs))
    while True:
        try:
            request = connection.recv_bytes()
        except (EOFError, OSError):
            return
        reply = _answer(request, logger)
        reply.logs = [logs.get() for _ in range(logs.qsize())]
        connection.send_bytes(pickle.dumps(reply))
        del request, reply


def _answer(request: bytes, logger: logging.Logger) -> Reply:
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
    from scriptid.execution import child  # under its own name, which a pickled `Reply` carries

    child.main(*map(int, sys.argv[1:]))
