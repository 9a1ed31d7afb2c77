"""The command line. Each command is a thin call of a public function, imported when it runs."""

import atexit
import gc
import logging
import os
import signal
import sys
import warnings
from io import TextIOWrapper
from typing import Annotated, cast

import typer
from typer.core import TyperGroup

from scriptid.cli.accuracy import accuracy
from scriptid.cli.arguments import StrictCommand
from scriptid.cli.audit import audit
from scriptid.cli.catalogue import catalogue
from scriptid.cli.correct import correct, corrections
from scriptid.cli.diff import diff
from scriptid.cli.evaluate import evaluate
from scriptid.cli.export import export
from scriptid.cli.identify import identify
from scriptid.cli.index import index
from scriptid.cli.models import models
from scriptid.cli.ocr import ocr
from scriptid.cli.query import query
from scriptid.cli.report import report
from scriptid.cli.route import route
from scriptid.cli.search import search
from scriptid.cli.serve import serve
from scriptid.cli.stats import stats
from scriptid.cli.synth import synth
from scriptid.cli.text import log_verbosely, say, show_warnings
from scriptid.cli.train import train
from scriptid.cli.verify import verify
from scriptid.errors import ScriptidError

# Plain help appears three times sooner than Rich's, and a traceback's locals may hold secrets.
app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    *(identify, index, query, search, stats, verify),
    *(catalogue, route, ocr, audit, export, report, serve),
    *(accuracy, models, diff, correct, corrections, train, evaluate, synth),
):
    # Typer would cut a long first line short in the list of commands, unless it is passed here.
    first_line = str(command.__doc__).partition("\n")[0]
    app.command(cls=StrictCommand, short_help=first_line)(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"scriptid {version('scriptid')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    verbose: Annotated[
        bool,
        typer.Option(
            "--verbose",
            "-v",
            callback=log_verbosely,
            expose_value=False,
            help="Log what is being done.",
        ),
    ] = False,
) -> None:
    """Find the writing system of every page, block and line in an archive of scans.

    \b
    Example:
      scriptid index scans/ scans-index/
      scriptid query scans-index/ --script devanagari
    """


def main() -> None:
    """Run the command line. An expected error is printed, and sets the exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as tidily as on Ctrl-C
    # OpenBLAS starts its threads when NumPy is imported, and they use CPU time even while idle.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # about odd metadata
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the locale cannot spell
    # Python would search all modules for cycles at its exit, which takes up to half a second.
    atexit.register(gc.freeze)
    show_warnings()
    root = cast(TyperGroup, typer.main.get_command(app))
    for command in root.commands.values():  # --verbose may stand before or after the command
        command.params += [option for option in root.params if option.name == "verbose"]
    try:
        root(prog_name="scriptid")
    except (ScriptidError, OSError) as error:
        logging.getLogger(__name__).debug("The command stopped.", exc_info=True)
        say(f"Error: {error}")
        sys.exit(getattr(error, "exit_status", 1))
