"""The errors that users are expected to meet. Each names its cause and carries its exit status."""

from collections.abc import Iterator
from contextlib import contextmanager

CHANGED = "the file changed during the run"


class ScriptidError(Exception):
    """The job could not run."""

    exit_status = 1


class FatalError(ScriptidError):
    """Trouble that no item is to blame for, such as a full disk. It alone stops a run.

    Any other error that meets a page costs only that page.
    """


class UsageError(ScriptidError):
    """An argument makes no sense."""

    exit_status = 2


class UnreadablePage(ScriptidError):
    """A file is damaged or past a limit. It becomes a `failed` row and costs no other page."""


class UnknownFormat(UnreadablePage):
    """The first bytes are those of no format that was expected."""


class NoPages(UnreadablePage):
    """A file is sound, but holds nothing to look at. In an archive it is skipped."""


class Unavailable(ScriptidError):
    """A file is gone or forbidden, or needs a program that is missing. A later run may read it."""


class Missing(Unavailable):
    """The storage answers that there is no such file."""


class StorageDown(Unavailable):
    """The storage does not answer, so other files will fare no better."""


def is_lasting(error: BaseException) -> bool:
    """Say whether a page would fail again with the same bytes.

    Only bytes that arrived whole and are bad fail for good. Any other failure, a bug of ours
    included, replaces no result and is tried again by the next run.
    """
    return isinstance(error, UnreadablePage)


def cause_of(error: BaseException) -> str:
    expected = isinstance(error, ScriptidError)
    return str(error) if expected else f"unexpected {type(error).__name__}: {error}"


@contextmanager
def fatal() -> Iterator[None]:
    """Let an error in the block stop the run, since every item would meet it."""
    try:
        yield
    except ScriptidError as error:
        raise FatalError(str(error)) from error


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Blame the file for whatever a parser raises, since damaged input can raise anything."""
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
