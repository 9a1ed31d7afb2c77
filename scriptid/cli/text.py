"""Prints messages and tables for people.

File names come from the archive and cannot be trusted, so control characters in them are escaped
before they reach the terminal.
"""

import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

# Control characters, overrides of the writing direction, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Column widths come from this many rows, so that a long table starts at once.
MEASURED_ROWS = 1_000
WIDEST = 100  # a longer cell pushes the rest of its own row along, and widens no other


def printable(text: str) -> str:
    """Replace each character that could control a terminal by its escape sequence."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    """Print a message on standard error."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


class _LogPrinter(logging.Handler):
    """Prints a log record as a plain warning, or with its time and source under --verbose."""

    def emit(self, record: logging.LogRecord) -> None:
        is_verbose = _LOG.level == logging.DEBUG
        say(_VERBOSE.format(record) if is_verbose else f"Warning: {record.getMessage()}")


_LOG = logging.getLogger("scriptid")
_PRINTER = _LogPrinter()
_VERBOSE = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")


def show_warnings() -> None:
    """Print scriptid's own warnings on standard error. Other libraries' may hold credentials."""
    _LOG.addHandler(_PRINTER)
    _LOG.setLevel(logging.WARNING)


def log_verbosely(verbose: bool) -> None:
    if verbose:
        _LOG.setLevel(logging.DEBUG)


def is_share(value: object) -> bool:
    """Say whether a value is an item of the column `scripts`: a script with its share."""
    return isinstance(value, dict) and value.keys() == {"script", "share"}


def shares(scripts: Iterable[dict[str, Any]]) -> str:
    """Return scripts with their shares, like "Deva 80%, Latn 20%"."""
    return ", ".join(f"{part['script']} {part['share']:.0%}" for part in scripts)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield aligned lines, with numbers to the right. Nothing is cut or wrapped."""
    from rich.cells import cell_len

    def width_of(column: Sequence[object]) -> int:
        lengths = (cell_len(_cell(value)) for value in column)
        return max((length for length in lengths if length <= WIDEST), default=0)

    rest = iter(rows)
    measured = [header, *islice(rest, MEASURED_ROWS)]
    columns = list(zip(*measured, strict=True))
    widths = [width_of(column) for column in columns]
    numeric = [any(type(value) in {int, float} for value in column) for column in columns]
    for row in chain(measured, rest):
        cells = []
        for text, width, is_number in zip(map(_cell, row), widths, numeric, strict=True):
            padding = " " * (width - cell_len(text))
            cells.append(padding + text if is_number else text + padding)
        yield "  ".join(cells).rstrip()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(*table(header, rows), sep="\n")


def _cell(value: object) -> str:
    """Return a value as a table shows it."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.2f}"
        case list() if all(map(is_share, value)):
            return shares(value)
    return printable(str(value))
