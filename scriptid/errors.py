"""The errors that users are expected to meet. Each names its cause and carries its exit status."""

from collections.abc import Iterator
from contextlib import contextmanager

CHANGED = "the file changed during the run"


class ScriptidError(Exception):
    """The job could not run."""

    exit_status = 1


class UsageError(ScriptidError):
    """An argument makes no sense."""

    exit_status = 2


class UnreadablePage(ScriptidError):
    """A file is damaged or past a limit. It becomes a `failed` row and costs no other page."""


class Unavailable(ScriptidError):
    """A file is gone or forbidden, or needs a program that is missing. A later run may read it."""


class Missing(Unavailable):
    """The storage answers that there is no such file."""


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
