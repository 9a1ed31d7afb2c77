"""A job declares its options once. Its command, its function and its flow take them from there."""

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

    Place = str | os.PathLike[str]
    ModelName = Place | Model
    Address = str | Cluster
    Names = str | Iterable[str]
    NumberOrWord = float | str
else:  # what that becomes: plain data, as a flow's parameter must be
    Place = ModelName = Address = NumberOrWord = str
    Names = list[str]

P = ParamSpec("P")
R = TypeVar("R")
Options = TypeVar("Options", bound="JobOptions")

# The models that callers have passed loaded, by the fingerprint that stands for each in options.
LOADED_MODELS: "WeakValueDictionary[str, Model]" = WeakValueDictionary()


def option(help: str, metavar: str | None = None, *, default: Any = None) -> Any:
    return field(default=default, kw_only=True, metadata={"help": help, "metavar": metavar})


def flag(help: str) -> Any:
    return option(help, default=False)


@dataclass(frozen=True)
class JobOptions:
    """How a job runs. A field without `option` or `flag` is a path or URL that must be given."""

    _: KW_ONLY
    workers: int | None = option("Work in N processes. The default is one for each core.", "N")
    scheduler: Address | None = option("Work on the Dask cluster with this scheduler.", "ADDRESS")
    prefect: bool = option("Run as a Prefect flow, which takes longer to start.", default=True)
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
        for name in names:
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise UsageError(f"--{name.replace('_', '-')} must be more than 0.")


def listed(names: Names | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def taking(options: Callable[P, Options]) -> Callable[[Callable[[Options], R]], Callable[P, R]]:
    """Turn a function of the options into one that takes each of them as an argument."""

    def decorate(function: Callable[[Options], R]) -> Callable[P, R]:
        @wraps(function)
        def call(*places: Any, **given: Any) -> R:
            chosen = {name: value for name, value in given.items() if value is not None}
            return function(options(*places, **chosen))

        result = inspect.signature(function).return_annotation
        call.__signature__ = inspect.signature(options).replace(return_annotation=result)  # type: ignore[attr-defined]
        return call

    return decorate


def _plain(value: Any, kind: object) -> Any:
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
