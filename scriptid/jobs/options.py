"""Declares a job's options once, for its command, its Python function and its flow.

The options are the fields of a dataclass. Prefect stores a flow's parameters, so paths, loaded
models and Dask clusters are turned into plain strings when the options are made.
"""

# ruff: noqa: RUF009

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from scriptid.errors import UsageError
from scriptid.execution.keys import address_of

if TYPE_CHECKING:  # what a caller may pass
    from distributed.deploy import Cluster

    from scriptid.models import Model

    Location = str | os.PathLike[str]
    ModelName = Location | Model
    Address = str | Cluster
    Names = str | Iterable[str]
    NumberOrWord = float | str
else:  # what that becomes: plain data, as a flow's parameter must be
    Location = ModelName = Address = NumberOrWord = str
    Names = list[str]

P = ParamSpec("P")
R = TypeVar("R")
Options = TypeVar("Options", bound="JobOptions")

# The loaded models that callers have passed. The options hold only the fingerprint.
LOADED_MODELS: "WeakValueDictionary[str, Model]" = WeakValueDictionary()

DOCUMENT_HELP = (
    "Keep only the documents that match, such as 'maps/*', and those inside them. "
    "'maps/.' means maps alone. May be repeated."
)


def option(help: str, metavar: str | None = None, *, default: Any = None) -> Any:
    """Declare a keyword field that is also an option on the command line, with this help."""
    return field(default=default, kw_only=True, metadata={"help": help, "metavar": metavar})


def flag(help: str) -> Any:
    """Declare an option that takes no value on the command line, and is off by default."""
    return option(help, default=False)


@dataclass(frozen=True)
class JobOptions:
    """The options that every job has. A job's positional fields are required paths or URLs."""

    _: KW_ONLY
    workers: int | None = option("Work in N processes. The default is one for each core.", "N")
    scheduler: Address | None = option("Work on the Dask cluster with this scheduler.", "ADDRESS")
    prefect: bool = option(
        "Run as a Prefect flow, which takes longer to start. Only `index` does so without a "
        "configured Prefect server.",
        default=True,
    )
    rate: float = option("Send at most N requests a second to one web server.", "N", default=5.0)
    progress: bool = False

    def __post_init__(self) -> None:
        from scriptid.storage.urls import refuse_credentials  # `--help` does without this import

        for declared in fields(self):
            value = _plain(getattr(self, declared.name), declared.type)
            object.__setattr__(self, declared.name, value)
            if not declared.kw_only and not value:
                raise UsageError(f"The {declared.name} needs a path or URL.")
            if isinstance(value, str):
                refuse_credentials(value)  # Prefect and the run's record would keep them
        if self.workers is not None and self.scheduler:
            raise UsageError("--workers sizes a local cluster, so it cannot go with --scheduler.")
        self.require_positive("workers", "rate")

    def require_positive(self, *names: str) -> None:
        """Raise `UsageError` if one of these fields is given, and is not above 0."""
        for name in names:
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise UsageError(f"--{name.replace('_', '-')} must be more than 0.")


def listed(names: Names | None) -> tuple[str, ...]:
    """Return one name, several names or None as a tuple."""
    return (names,) if isinstance(names, str) else tuple(names or ())


def taking(options: Callable[P, Options]) -> Callable[[Callable[[Options], R]], Callable[P, R]]:
    """Return a decorator that turns `f(options)` into a function of the options' own fields.

    With `@taking(IndexOptions)`, the call `f("scans", "index", workers=2)` builds the options and
    passes them on. A keyword that is None gets its default.
    """

    def decorate(function: Callable[[Options], R]) -> Callable[P, R]:
        @wraps(function)
        def call(*locations: Any, **given: Any) -> R:
            chosen = {name: value for name, value in given.items() if value is not None}
            return function(options(*locations, **chosen))

        result = inspect.signature(function).return_annotation
        call.__signature__ = inspect.signature(options).replace(return_annotation=result)  # type: ignore[attr-defined]
        return call

    return decorate


def _plain(value: Any, kind: object) -> Any:
    """Convert what a caller has passed for a field of this type into plain data.

    A loaded model becomes its fingerprint and a cluster its address, and both are remembered under
    those.
    """
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    elif hasattr(value, "fingerprint"):
        LOADED_MODELS[value.fingerprint] = value
        return value.fingerprint
    elif hasattr(value, "scheduler_address"):
        return address_of(value)
    elif isinstance(value, float | int) and kind == NumberOrWord | None:
        return str(value)
    is_list = kind in (Names, Names | None)
    return list(listed(value)) if is_list and value is not None else value
