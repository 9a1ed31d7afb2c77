"""Matches paths against the shell patterns of --include, --exclude and --document."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from unicodedata import normalize


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Say whether any pattern matches this path, or a folder or container that it lies in.

    A pattern without a slash is compared with each name in the path. Any other is compared with the
    path from its start. One that ends in `/.` must match the whole path, and so leaves out what
    lies inside. Letter case and the Unicode form make no difference.
    """
    path = _folded(path)
    for pattern in _normalised(patterns):
        candidates = path.split("/")
        if pattern.endswith("/."):
            pattern = pattern.removesuffix("/.")
            candidates = [path]
        elif "/" in pattern:  # a/b/c gives a, a/b and a/b/c
            candidates = ["/".join(candidates[: end + 1]) for end in range(len(candidates))]
        forms = {pattern.lstrip("/"), pattern, pattern.removeprefix("**/")}
        # Equality is tested too, for names with characters that are special in a pattern.
        if any(name == form or fnmatchcase(name, form) for name in candidates for form in forms):
            return True
    return False


def may_match_inside(folder: str, patterns: Iterable[str]) -> bool:
    """Say whether any pattern could match something in a folder, so that it is worth listing."""
    folder = f"{_folded(folder)}/".lstrip("/")
    for pattern in _normalised(patterns):
        prefix = re.split(r"[*?[]", pattern)[0].lstrip("/")  # the part before any wildcard
        if "/" not in pattern or prefix.startswith(folder) or folder.startswith(prefix):
            return True
    return False


def _folded(text: str) -> str:
    """Return a name in lower case with composed accents, so that its spellings compare equal."""
    return normalize("NFC", text.casefold()).encode(errors="backslashreplace").decode()


def _normalised(patterns: Iterable[str]) -> set[str]:
    """Fold patterns, drop a slash at their end, and turn `./` at their start into `/`.

    A backslash may be part of a name, or a slash as Windows writes it, so both forms are kept.
    """
    forms = (form for each in map(_folded, patterns) for form in (each, each.replace("\\", "/")))
    return {re.sub(r"^\./", "/", form).rstrip("/") for form in forms}
