"""The seam between the pipeline and whatever analyses a page."""

import os
from importlib import import_module
from typing import Protocol, cast

from scriptid.errors import ScriptidError
from scriptid.records import Analysis, Scan

Location = str | os.PathLike[str]


class Analyser(Protocol):
    @property
    def fingerprint(self) -> str: ...

    @property
    def segmenter(self) -> str:
        """A fingerprint that models share if one can use the other's segmentation."""

    def analyse(
        self, scan: Scan, *, expect: tuple[str, ...], words: bool, segmentation: bytes | None = None
    ) -> Analysis: ...


class Engine(Protocol):
    """A module that finds and loads models, as `scriptid.models` does."""

    def model_files(self, name: str) -> dict[str, bytes]: ...

    def model_from_files(self, files: dict[str, bytes]) -> Analyser: ...


def engine_name() -> str:
    # Only the environment names code to import: never an index, a model or a flow's parameters.
    return os.environ.get("SCRIPTID_ENGINE") or "scriptid.models"


def load_engine(name: str) -> Engine:
    try:
        return cast(Engine, import_module(name))
    except ImportError as error:
        raise ScriptidError(
            f"Cannot import the engine {name} ({error}). Unset SCRIPTID_ENGINE."
        ) from error
