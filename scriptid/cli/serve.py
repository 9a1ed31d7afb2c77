from typing import Annotated

from typer import Option

import scriptid
from scriptid.cli.arguments import Index
from scriptid.cli.text import say


def serve(
    index: Index,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    token: Annotated[
        bool, Option(help="Admit only those who have the printed link, and no other account.")
    ] = True,
) -> None:
    """Browse and correct an index in a web page, on this machine only.

    \b
    Example:
      scriptid serve scans-index/
    """
    scriptid.serve(
        index, port=port, token=token, on_ready=lambda url: say(f"Open {url}\nCtrl-C stops.")
    )
