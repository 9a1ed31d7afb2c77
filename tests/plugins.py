"""Adds one module to a package for the length of a test, without writing into the source tree."""

import sys
from contextlib import contextmanager
from importlib import import_module
from textwrap import dedent


@contextmanager
def added_module(package, name, source, folder):
    """Write `source` as `name`.py in `folder`, and make it a module of `package` here."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.py").write_text(dedent(source), encoding="utf-8")
    parent = import_module(package)
    parent.__path__.append(str(folder))
    try:
        yield
    finally:
        parent.__path__.remove(str(folder))
        sys.modules.pop(f"{package}.{name}", None)
        vars(parent).pop(name, None)
