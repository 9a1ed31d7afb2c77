"""The options of `index`, from which the command, the Python functions and the flow take theirs."""

# ruff: noqa: RUF009

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from scriptid.errors import UsageError

if TYPE_CHECKING:  # what a caller may pass
    from scriptid.models import Model

    Place = str | os.PathLike[str]
    ModelName = Place | Model
    Names = str | Iterable[str]
else:  # what that becomes: plain data, as a flow's parameter must be
    Place = ModelName = str
    Names = list[str]

P = ParamSpec("P")
R = TypeVar("R")

# The models that callers have passed loaded, by the fingerprint that stands for each in options.
LOADED_MODELS: "WeakValueDictionary[str, Model]" = WeakValueDictionary()


def _option(help: str, metavar: str | None = None, *, default: Any = None) -> Any:
    return field(default=default, kw_only=True, metadata={"help": help, "metavar": metavar})


def _flag(help: str) -> Any:
    return _option(help, default=False)


@dataclass(frozen=True)
class IndexOptions:
    """For each setting that an index remembers, None keeps what it has."""

    archive: Place
    index: Place
    model: ModelName | None = _option(
        "A model's folder, `default`, or a fingerprint in the index.", "M"
    )
    expect: Names | None = _option(
        "The scripts to expect, such as Deva,Latn. Others can still win.", "SCRIPTS"
    )
    words: bool | None = _option("Label each word too.")
    include: Names | None = _option("Read only such files. May be repeated.", "PATTERN")
    exclude: Names | None = _option("Leave such files out. May be repeated.", "PATTERN")
    video: bool | None = _option("Read videos too. New indexes do, and upgraded ones do not.")
    samples: bool | None = _option("Keep scraps of each scan in the index, for --screen.")
    screen: bool = _flag("Reopen only the pages whose samples the new model reads differently.")
    workers: int | None = _option("Local worker processes. The default is one a core.", "N")
    scheduler: str | None = _option("Use the Dask cluster with this scheduler.", "ADDRESS")
    prefect: bool = _option("Run as a Prefect flow, which takes longer to start.", default=True)
    retry_failed: bool = _flag("Try the failed pages again, changed or not.")
    allow_removals: bool = _flag("Accept that much or all of the archive is gone.")
    moved: bool = _flag("The archive was moved or copied, and is the same one.")
    prune: bool = _flag("Delete the results and corrections of removed pages.")
    only_below: float | None = _option("Rerun only pages below this confidence.", "C")
    only_script: Names | None = _option("Rerun only pages with such a script.", "SCRIPTS")
    only_document: Names | None = _option("Rerun only such documents.", "PATTERN")
    only_sample: int | None = _option("Rerun only this many pages, chosen at random.", "N")
    # The largest real pages take about ten seconds.
    timeout: float = _option("The longest that one page may take.", "SECONDS", default=120.0)
    rate: float = _option("The most requests a second to one web server.", "N", default=5.0)
    progress: bool = False

    @property
    def is_partial(self) -> bool:
        """Whether this is a rerun of some of the index's pages."""
        only = self.only_below, self.only_script, self.only_document, self.only_sample
        return any(choice is not None for choice in only)

    def __post_init__(self) -> None:
        from scriptid.storage.urls import absolute  # slow to import, and `--help` does without

        for option in fields(self):
            object.__setattr__(self, option.name, _plain(getattr(self, option.name), option.type))
        if not self.archive or not self.index:
            raise UsageError("The archive and the index each need a path or URL.")
        for place in (self.archive, self.index, self.model):
            absolute(str(place))  # refuses a credential, which Prefect and the index would keep
        if self.workers is not None and self.scheduler:
            raise UsageError("--workers sizes a local cluster, so it cannot go with --scheduler.")
        for name in ("workers", "timeout", "rate", "only_below", "only_sample"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise UsageError(f"--{name.replace('_', '-')} must be more than 0.")
        if (self.only_below or 0) > 1:
            raise UsageError("--only-below takes a confidence, from 0 to 1.")
        remembered = self.include, self.exclude, self.video, self.samples
        for_all = self.moved, self.prune, self.allow_removals, self.screen
        if self.is_partial and (any(for_all) or any(given is not None for given in remembered)):
            raise UsageError(
                "A rerun of some pages changes nothing else, so --only-* cannot go with --moved, "
                "--prune, --allow-removals, --screen, --include, --exclude, --video or --samples."
            )


def listed(names: Names | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def taking(
    options: Callable[P, IndexOptions],
) -> Callable[[Callable[[IndexOptions], R]], Callable[P, R]]:
    """Turn a function of the options into one that takes each of them as an argument."""

    def decorate(function: Callable[[IndexOptions], R]) -> Callable[P, R]:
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
    return list(listed(value)) if value is not None and kind == Names | None else value
