"""Shell patterns, as users name files and documents with them."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from unicodedata import normalize


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Say whether a pattern means this path, or a folder or container that it lies in.

    A pattern without a slash is held against each name in the path, and any other against the
    path from its start.
    """
    path = _folded(path)
    for pattern in _tidied(patterns):
        names = path.split("/")
        if "/" in pattern:
            names = ["/".join(names[: end + 1]) for end in range(len(names))]
        forms = {pattern.lstrip("/"), pattern, pattern.removeprefix("**/")}
        if any(name == form or fnmatchcase(name, form) for name in names for form in forms):
            return True
    return False


def may_match_inside(folder: str, patterns: Iterable[str]) -> bool:
    """Say whether a pattern could mean something in a folder, so that it is worth listing."""
    folder = f"{_folded(folder)}/".lstrip("/")
    for pattern in _tidied(patterns):
        fixed = re.split(r"[*?[]", pattern)[0].lstrip("/")
        if "/" not in pattern or fixed.startswith(folder) or folder.startswith(fixed):
            return True
    return False


def _folded(text: str) -> str:
    """Drop what differs with who typed a name: letter case, and how accents are composed."""
    return normalize("NFC", text.casefold()).encode(errors="backslashreplace").decode()


def _tidied(patterns: Iterable[str]) -> set[str]:
    """A backslash may be part of a name, or a slash as Windows writes it."""
    forms = (form for each in map(_folded, patterns) for form in (each, each.replace("\\", "/")))
    return {re.sub(r"^\./", "/", form).rstrip("/") for form in forms}
