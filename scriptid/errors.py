"""The errors that users are expected to meet. Each names its cause and carries its exit status."""


class ScriptidError(Exception):
    """The job could not run."""

    exit_status = 1


class UsageError(ScriptidError):
    """An argument makes no sense."""

    exit_status = 2


class UnreadablePage(ScriptidError):
    """A file is damaged or past a limit. It becomes a `failed` row and costs no other page."""
