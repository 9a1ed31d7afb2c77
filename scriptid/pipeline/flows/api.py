"""Gives flows a Prefect server, and leaves the host's environment and logging as they were."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import getproxies

from scriptid.errors import ScriptidError
from scriptid.pipeline.flows.server import embedded_server


@contextmanager
def prefect_api() -> Iterator[None]:
    """Make sure that flows have a server: the configured one, or else an embedded one."""
    with _environment(DO_NOT_TRACK=os.environ.get("DO_NOT_TRACK", "1")):
        _import_prefect()
        from prefect.client.orchestration import get_client
        from prefect.settings import get_current_settings, temporary_settings

        if get_current_settings().api.url:
            with get_client(sync_client=True) as client:
                if error := client.api_healthcheck():
                    raise ScriptidError(
                        f"The Prefect server in PREFECT_API_URL does not answer: {error}. "
                        "Start it, or pass --no-prefect."
                    )
            yield
            return
        proxies = getproxies()
        direct = {"no_proxy": ",".join(filter(None, [proxies.pop("no", ""), "127.0.0.1"]))}
        with (
            embedded_server() as server,
            _environment(**direct if proxies else {}),
            temporary_settings(server.settings()),
        ):
            yield


def _import_prefect() -> None:
    """Left to itself, Prefect's first import closes every log handler and takes the root logger."""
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
    """Set for a while what Prefect reads from the environment alone."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
