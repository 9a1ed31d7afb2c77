"""`scriptid serve`: starts the web page."""

from typing import Annotated

from typer import Option

import scriptid
from scriptid.cli.arguments import Index
from scriptid.cli.text import say


def serve(
    index: Index,
    port: Annotated[
        int, Option(min=0, max=65535, help="The port to listen on. 0 takes any free one.")
    ] = 8765,
    token: Annotated[
        bool,
        Option(
            help="Require the secret in the printed link, to keep out this machine's other users."
        ),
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
