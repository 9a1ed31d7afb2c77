"""Finds the variants of one thing, such as the export formats: one module each in a package."""

import pkgutil
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Maps the name of each module in `package` to that module's `attribute`.

    Listing the names imports no module but the package, and a lookup imports only its own. Modules
    whose names start with an underscore are shared code, and are left out. The package's `__path__`
    is read each time, so a folder that is appended to it adds its modules.
    """

    def __init__(self, package: str, attribute: str) -> None:
        self._package = package
        self._attribute = attribute

    def _names(self) -> list[str]:
        modules = pkgutil.iter_modules(import_module(self._package).__path__)
        return sorted(module.name for module in modules if not module.name.startswith("_"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __getitem__(self, name: str) -> T:
        if name not in self:
            raise KeyError(name)
        variant: T = getattr(import_module(f"{self._package}.{name}"), self._attribute)
        return variant
