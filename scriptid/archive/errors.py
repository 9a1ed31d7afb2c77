"""Tells trouble that may pass from a file that is bad."""

from collections.abc import Iterator
from contextlib import contextmanager

from scriptid.errors import ScriptidError, UnreadablePage

CHANGED = "the file changed during the run"


class Unavailable(ScriptidError):
    """A file is gone or forbidden, or needs a program that is missing. A later run may read it."""


class StorageDown(Unavailable):
    """The storage does not answer, so other files will fare no better."""


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Blame the file for whatever a parser raises, since damaged input can raise anything."""
    try:
        yield
    except ScriptidError:
        raise
    except MemoryError as error:
        raise Unavailable(f"not enough memory to read this {kind}") from error
    except Exception as error:
        cause = str(error) or type(error).__name__
        raise UnreadablePage(f"damaged or truncated {kind}: {cause}") from error
