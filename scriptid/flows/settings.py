"""Guesses whether the user has a Prefect server, without importing Prefect, which is slow."""

import os
import sys
from pathlib import Path


def may_have_server() -> bool:
    """Say whether this program uses Prefect, or has any settings that could name a server."""
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    files = (home / "profiles.toml", Path("prefect.toml"))
    return (
        "prefect" in sys.modules
        or any(name in os.environ for name in ("PREFECT_API_URL", "PREFECT_PROFILES_PATH"))
        or any(map(os.path.exists, files))
    )
