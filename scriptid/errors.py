"""The errors that users are expected to meet. Each names its cause and carries its exit status."""

from collections.abc import Iterator
from contextlib import contextmanager

CHANGED = "the file changed during the run"  # the message for a file that is not as it was listed


class ScriptidError(Exception):
    """The base of every expected error. The command line prints its message with no traceback."""

    exit_status = 1


class FatalError(ScriptidError):
    """An error that is not the fault of one page, such as a full disk.

    It is the only kind that stops a run. Any other error fails just the page that raised it.
    """


class StorageFailure(FatalError):
    """The storage that a run writes to cannot be used, for example because its disk is full."""


class UsageError(ScriptidError):
    """An argument is invalid, or cannot be combined with another."""

    exit_status = 2


class UnreadablePage(ScriptidError):
    """A file is damaged or over a limit. It becomes a `failed` row, and the run goes on."""


class UnknownFormat(UnreadablePage):
    """A file's first bytes match none of the expected formats."""


class NoPages(UnreadablePage):
    """A file is valid but holds no page. In an archive it is skipped."""


class Unavailable(ScriptidError):
    """A file is gone or forbidden, or needs a program that is missing. A later run may read it."""


class Missing(Unavailable):
    """The storage answers that there is no such file."""


class StorageDown(Unavailable):
    """The storage does not answer, so reading other files from it would fail too."""


def is_lasting(error: BaseException) -> bool:
    """Say whether an error is permanent, so that the page would fail again with the same bytes.

    Only a file that was read whole and is bad fails permanently. Any other failure, including a bug
    in scriptid, leaves the page's stored result alone, and the next run tries the page again.
    """
    return isinstance(error, UnreadablePage)


def cause_of(error: BaseException) -> str:
    """Return the text that is shown and stored for an error. An unexpected one names its type."""
    expected = isinstance(error, ScriptidError)
    return str(error) if expected else f"unexpected {type(error).__name__}: {error}"


@contextmanager
def fatal() -> Iterator[None]:
    """Turn an expected error in the block into a `FatalError`, for work that every page needs."""
    try:
        yield
    except ScriptidError as error:
        raise FatalError(str(error)) from error


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Turn whatever a parser raises in the block into an error that names the `kind` of file.

    Damaged input can raise anything, so the default is `UnreadablePage`. A lack of memory or a
    missing library is not the file's fault, and becomes `Unavailable`.
    """
    try:
        yield
    except ScriptidError:
        raise
    except MemoryError as error:
        raise Unavailable(f"not enough memory to read this {kind}") from error
    except ImportError as error:
        raise Unavailable(f"a library that reads {kind} is missing: {error}") from error
    except Exception as error:
        cause = str(error) or type(error).__name__
        raise UnreadablePage(f"damaged or truncated {kind}: {cause}") from error
