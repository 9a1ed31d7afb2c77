"""Keeps the Python processes that a test starts on this machine, and notes where they connect."""

import os

from tests.runs import ROOT

_HOOK = """
import os, sys
def note(event, arguments):
    if event in {"socket.connect", "socket.sendto"} and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event == "socket.getaddrinfo":
        host = arguments[0]
    else:
        return
    with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as log:
        print(host, file=log)
    if host not in {"127.0.0.1", "localhost"}:
        raise OSError("kept on this machine by the test")
sys.addaudithook(note)
"""


def confine(folder):
    """Return environment variables under which Python logs each host, and reaches only loopback."""
    (folder / "sitecustomize.py").write_text(_HOOK)
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}


def hosts_asked_for(folder):
    """Return the hosts that the processes confined with this folder tried to reach."""
    return set((folder / "hosts").read_text().split())
