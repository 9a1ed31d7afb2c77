"""Shell patterns, as users name files and documents with them."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Say whether a pattern means this path, or a folder or container that it lies in.

    A pattern without a slash is held against each name in the path, and any other against the
    path from its start.
    """
    path = path.casefold()
    for pattern in map(_tidy, patterns):
        names = path.split("/")
        if "/" in pattern:
            names = ["/".join(names[: end + 1]) for end in range(len(names))]
        forms = {pattern.lstrip("/"), pattern, pattern.removeprefix("**/")}
        if any(name == form or fnmatchcase(name, form) for name in names for form in forms):
            return True
    return False


def may_match_inside(folder: str, patterns: Iterable[str]) -> bool:
    """Say whether a pattern could mean something in a folder, so that it is worth listing."""
    folder = f"{folder.casefold()}/".lstrip("/")
    for pattern in map(_tidy, patterns):
        fixed = re.split(r"[*?[]", pattern)[0].lstrip("/")
        if "/" not in pattern or fixed.startswith(folder) or folder.startswith(fixed):
            return True
    return False


def _tidy(pattern: str) -> str:
    return re.sub(r"^\./", "/", pattern.casefold()).rstrip("/")
