from typer import Exit

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Index, Scheduler, Workers
from scriptid.cli.text import printable


def verify(index: Index, workers: Workers = None, scheduler: Scheduler = None) -> None:
    """Check an index against itself and its archive.

    Exits with 3 if it finds a fault.

    \b
    Example:
      scriptid verify scans-index/
    """
    problems = scriptid.verify(index, workers=workers, scheduler=scheduler, progress=True)
    print(*map(printable, problems or ["The index is sound and up to date."]), sep="\n")
    if problems:
        raise Exit(SOME_FAILED)
