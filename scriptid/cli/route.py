"""`scriptid route`: work lists for OCR engines."""

from typing import Annotated

from typer import Option

import scriptid
from scriptid.cli.arguments import Documents, Index, Out
from scriptid.cli.text import print_table

Routes = Annotated[
    str | None,
    Option(
        metavar="FILE",
        help="A table of which engine reads which script. `route` writes one that you can edit.",
    ),
]


def route(index: Index, out: Out, routes: Routes = None, document: Documents = None) -> None:
    """Write a list of pages for each OCR engine and model, to hand to other tools.

    \b
    Example:
      scriptid route scans-index/ work-lists/
    """
    lists = scriptid.route(index, out, routes=routes, document=document or None)
    print_table(("list", "pages"), lists.items())
