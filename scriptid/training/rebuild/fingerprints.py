"""Digests of what a stage is made from, by which a change in any of it is noticed."""

import ast
import hashlib
import json
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import numpy as np

PACKAGE = "scriptid.training"
LENGTH = 12  # hexadecimal digits


def of_values(values: object) -> str:
    return _digest([json.dumps(values, sort_keys=True).encode()])


def of_arrays(arrays: Iterable[np.ndarray]) -> str:
    return _digest(array.tobytes() for array in arrays)


def of_files(place: Path | None) -> str | None:
    """Return the digest of a file, or of the names and contents of a folder's files."""
    if place is None:
        return None
    files = sorted(file for file in [place, *place.rglob("*")] if file.is_file())
    return _digest(
        part for file in files for part in (bytes(file.relative_to(place)), file.read_bytes())
    )


def of_code(*modules: ModuleType) -> str:
    """Return the digest of modules, and of all that they import from `PACKAGE`.

    Comments, docstrings and formatting do not count.
    """
    trees: dict[str, ast.Module] = {}
    waiting = [module.__name__ for module in modules]
    while waiting:
        name = waiting.pop()
        if name not in trees and (source := _source_of(name)) is not None:
            trees[name] = ast.parse(source)
            waiting += _imports(trees[name])
    return _digest(_without_docstrings(trees[name]).encode() for name in sorted(trees))


def _source_of(name: str) -> str | None:
    """Return None if `name` is not a module, but something that one defines."""
    try:
        spec = find_spec(name)
    except ModuleNotFoundError:
        return None
    return Path(spec.origin).read_text("utf-8") if spec and spec.origin else None


def _imports(tree: ast.Module) -> list[str]:
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith(PACKAGE):
            names += [node.module, *(f"{node.module}.{each.name}" for each in node.names)]
    return names


def _without_docstrings(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return ast.dump(tree)


def _digest(parts: Iterable[bytes]) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(part).digest())
    return whole.hexdigest()[:LENGTH]
