"""`scriptid verify`: checks an index, and prints what is wrong with it."""

from typer import Exit

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Index, Rate, Scheduler, Workers
from scriptid.cli.text import printable
from scriptid.pipeline.options import IndexOptions


def verify(
    index: Index,
    workers: Workers = None,
    scheduler: Scheduler = None,
    rate: Rate = IndexOptions.rate,
) -> None:
    """Check that an index is undamaged, and up to date with its archive.

    Exits with 3 if it finds a fault.

    \b
    Example:
      scriptid verify scans-index/
    """
    problems = scriptid.verify(
        index, workers=workers, scheduler=scheduler, rate=rate, progress=True
    )
    print(*map(printable, problems or ["The index is sound and up to date."]), sep="\n")
    if problems:
        raise Exit(SOME_FAILED)
