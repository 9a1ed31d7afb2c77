"""A Prefect server for the length of one run, where the user has none.

Prefect's own temporary server dies on Ctrl-C before the flow does, outlives `kill -9`, and migrates
a database that other runs share. This one has its own session and database, and ends with its
parent.
"""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.request import getproxies

from scriptid.errors import ScriptidError

# Prefect reads these when it is first imported. The user's own values win.
QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}
DATABASE = "prefect.db"  # in the server's own home
SERVER_SETTINGS = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT__SERVER_FINAL": "1",
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
}


@contextmanager
def prefect_api() -> Iterator[None]:
    """Make sure that flows have a server: the configured one, or else an embedded one."""
    for name, value in QUIET.items():
        os.environ.setdefault(name, value)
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
    os.environ["no_proxy"] = ",".join(filter(None, [getproxies().get("no"), "127.0.0.1"]))
    # Nobody can read this server's logs, and sending them would hold up the exit.
    with _server() as url, temporary_settings({"api.url": url, "logging.to_api.enabled": False}):
        yield


@contextmanager
def _server() -> Iterator[str]:
    inherited = {name: value for name, value in os.environ.items() if "PREFECT_" not in name}
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=inherited | QUIET | SERVER_SETTINGS,
            start_new_session=True,
        ) as server,
    ):
        assert server.stdout
        if not (port := server.stdout.readline().strip()).isdigit():
            log.seek(0)
            raise ScriptidError(
                "The embedded Prefect server did not start. --no-prefect runs without it.\n"
                + log.read()[-2000:].decode(errors="replace")
            )
        yield f"http://127.0.0.1:{int(port)}/api"


def _main() -> None:
    """Run the server until standard input closes, and leave nothing behind."""
    home = tempfile.mkdtemp(prefix="scriptid-prefect-")

    def leave() -> None:
        shutil.rmtree(home, ignore_errors=True)
        os._exit(0)

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        leave()

    threading.Thread(target=follow_parent, daemon=True).start()
    os.chdir(home)  # away from any .env or prefect.toml, which may name a real database
    os.environ["PREFECT_HOME"] = home
    try:
        _serve()
    except Exception:
        traceback.print_exc()
    finally:
        leave()


def _serve() -> None:
    import prefect
    import uvicorn
    from platformdirs import user_cache_path
    from prefect.server.api.server import create_app

    # Migrating a new database takes half of the start-up, so an empty one is kept for next time.
    empty = user_cache_path("scriptid") / f"prefect-{prefect.__version__}.db"
    with suppress(OSError):
        shutil.copyfile(empty, DATABASE)
    listener = socket.create_server(("127.0.0.1", 0))

    class Server(uvicorn.Server):
        async def main_loop(self) -> None:
            with suppress(OSError, sqlite3.Error):
                if not empty.exists():
                    _keep_copy(empty)
            print(listener.getsockname()[1], flush=True)
            await super().main_loop()

    Server(uvicorn.Config(create_app(), log_level="error")).run([listener])


def _keep_copy(place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=place.parent) as scratch,
        closing(sqlite3.connect(DATABASE)) as database,
    ):
        database.execute("VACUUM INTO ?", [f"{scratch}/copy"])
        with Path(scratch, "copy").open("rb+") as copy:
            os.fsync(copy.fileno())
        Path(copy.name).replace(place)


if __name__ == "__main__":
    _main()
