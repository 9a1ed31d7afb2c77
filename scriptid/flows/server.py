"""A Prefect server for the length of one run, where the user has none.

Prefect's own temporary server dies on Ctrl-C before the flow does, outlives `kill -9`, and migrates
a database that other runs share. This one has its own database, and ends with its parent.
"""

import os
import secrets
import shutil
import socket
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scriptid.execution import companion

DATABASE = "prefect.db"  # in the server's own home
SETTINGS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
}


@dataclass(frozen=True)
class EmbeddedServer:
    """A server that is starting or has started, and the `user:password` that it requires."""

    process: companion.Companion
    login: str

    def settings(self) -> dict[Any, object]:
        """Wait until it has started, and return the settings with which Prefect uses it."""
        return {
            "api.url": self.process.first_line(),
            "api.auth_string": self.login,
            # Nobody can read this server's logs, and sending them would hold up the exit.
            "logging.to_api.enabled": False,
        }


@contextmanager
def embedded_server() -> Iterator[EmbeddedServer]:
    """Start a server. Every account on a machine can reach loopback, so it has a password."""
    login = f"scriptid:{secrets.token_urlsafe()}"
    inherited = {name: value for name, value in os.environ.items() if "PREFECT_" not in name}
    with companion.start(
        __name__,
        environment=inherited | SETTINGS | {"PREFECT_SERVER_API_AUTH_STRING": login},
        failure_message="The embedded Prefect server did not start. --no-prefect runs without it.",
    ) as process:
        yield EmbeddedServer(process, login)


def _serve(home: str) -> None:
    """Run Prefect's API on a free port of loopback, and print its URL once it is ready.

    This is the main program of the server's process. `home` is its scratch folder.
    """
    os.chdir(home)  # away from any .env or prefect.toml, which may name a real database
    os.environ["PREFECT_HOME"] = home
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
            print(f"http://127.0.0.1:{listener.getsockname()[1]}/api", flush=True)
            await super().main_loop()

    app = create_app(ephemeral=True, final=True)
    Server(uvicorn.Config(app, log_level="error")).run([listener])


def _keep_copy(place: Path) -> None:
    """Save the freshly migrated database at `place`, which gets the whole file or nothing."""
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
    companion.serve(_serve)
