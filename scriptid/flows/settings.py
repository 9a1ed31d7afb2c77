"""Guesses whether the user has a Prefect server, without importing Prefect, which is slow."""

import os
import sys
from pathlib import Path


def may_have_server() -> bool:
    """Say whether any settings could name a server, or this program is itself in a flow."""
    if "prefect" in sys.modules:  # then it costs nothing to ask
        from prefect.context import FlowRunContext
        from prefect.settings import get_current_settings

        return bool(get_current_settings().api.url or FlowRunContext.get())
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    files = (home / "profiles.toml", Path("prefect.toml"))
    variables = ("PREFECT_API_URL", "PREFECT_PROFILES_PATH")
    return any(name in os.environ for name in variables) or any(map(os.path.exists, files))
