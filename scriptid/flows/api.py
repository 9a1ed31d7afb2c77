"""Gives flows a Prefect server, without lasting changes to the caller's environment or logging."""

import logging
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from urllib.request import getproxies

from scriptid.errors import ScriptidError
from scriptid.flows.server import embedded_server

EVENTS_TIMEOUT = 5  # seconds


@contextmanager
def prefect_api() -> Iterator[None]:
    """Make sure that flows have a server: the configured one, or else an embedded one."""
    with _environment(DO_NOT_TRACK=os.environ.get("DO_NOT_TRACK", "1")), ExitStack() as stack:
        # Only Prefect can say whether its profiles name a server. It takes seconds to import, so
        # a server that will probably be needed starts meanwhile.
        is_needed = not ("prefect" in sys.modules or os.environ.get("PREFECT_API_URL"))
        server = stack.enter_context(embedded_server()) if is_needed else None
        _import_prefect()
        from prefect.settings import get_current_settings, temporary_settings

        if get_current_settings().api.url:
            stack.close()
            _require_answer()
        else:
            server = server or stack.enter_context(embedded_server())
            stack.enter_context(_without_proxy_for_loopback())
            stack.enter_context(temporary_settings(server.settings()))
            stack.callback(_end_events_connection)
        yield


def _end_events_connection() -> None:
    """Make Prefect close its connection for events, while the embedded server still answers.

    It keeps one for the whole program. A later run's events would go to a server that has ended,
    and the program would then wait for them at its exit.
    """
    from prefect.events.worker import EventsWorker

    with ThreadPoolExecutor(1) as thread:  # in a notebook's event loop, the call would not wait
        thread.submit(EventsWorker.drain_all, timeout=EVENTS_TIMEOUT).result()


def _require_answer() -> None:
    """Raise a clear error if the configured server cannot be reached."""
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise ScriptidError(
                f"The Prefect server in PREFECT_API_URL does not answer: {error}. "
                "Start it, or pass --no-prefect."
            )


def _without_proxy_for_loopback() -> AbstractContextManager[None]:
    """If a web proxy is configured, make requests to the embedded server bypass it."""
    proxies = getproxies()
    direct = ",".join(filter(None, [proxies.pop("no", ""), "127.0.0.1"]))
    return _environment(no_proxy=direct) if proxies else nullcontext()


def _import_prefect() -> None:
    """Import Prefect with logging settings that leave the calling program's logging alone.

    By default its first import closes every log handler and takes over the root logger. A user's
    own PREFECT_LOGGING_ settings are respected.
    """
    if "prefect" in sys.modules or any(name.startswith("PREFECT_LOGGING_") for name in os.environ):
        return
    with _environment(PREFECT_LOGGING_SETTINGS_PATH=str(Path(__file__).with_name("logging.yml"))):
        from prefect import flow  # noqa: F401
        from prefect.logging.handlers import APILogHandler

    logging.getLogger("prefect").addHandler(logging.NullHandler())
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addHandler(APILogHandler())


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    """Set environment variables for the length of the block, and then restore them."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
