"""`scriptid route`: work lists for OCR engines."""

from typing import Annotated

from typer import Option

import scriptid
from scriptid.cli.arguments import Documents, Index, Out
from scriptid.cli.text import print_table

Routes = Annotated[
    str | None, Option(metavar="FILE", help="A route table. `route` writes one to start from.")
]


def route(index: Index, out: Out, routes: Routes = None, document: Documents = None) -> None:
    """Write one work list for each OCR engine and model.

    \b
    Example:
      scriptid route scans-index/ work-lists/
    """
    lists = scriptid.route(index, out, routes=routes, document=document or None)
    print_table(("list", "pages"), lists.items())
