"""The parts of a path, its spellings, and the order in which people expect names.

Paths are plain strings with forward slashes, since they may also be URLs or lead into a ZIP.
"""

import os
import re
from unicodedata import normalize

# A folder that `ocr` or `export` writes holds a subfolder of this name. No document's folder can
# clash with it, since their names never get a lone percent sign.
OWN_FOLDER = ".scriptid%"
OLD_MARK = "scriptid-ocr.txt"  # the file by which releases 0.1 and 0.2 marked such a folder

_CLUTTER = frozenset({"thumbs.db", "desktop.ini", ".ds_store", "__macosx", "@eadir", ".git"})
_NUMBER = re.compile(r"\d{1,100}")
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")  # as `printable` writes one
# Slashes and dots sort before any other character, so that "a/z" precedes "a b/c", and "p1.tif"
# precedes "p1-a.tif".
_SEPARATORS_FIRST = str.maketrans("/.", "\1\2")


def name_of(path: str) -> str:
    """Return the part after the last slash."""
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    """Return the part before the last slash, which is empty for a name in the top folder."""
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def stem_of(path: str) -> str:
    """Return the name without its extension."""
    name = name_of(path)
    return name.rpartition(".")[0] or name


def suffix_of(path: str) -> str:
    """Return the extension in lower case, without its dot. A compressed TAR counts as a TAR."""
    if path.startswith(("http:", "https:")):
        path = path.partition("?")[0]
    name = name_of(path).lower()
    if name.endswith((".tar.gz", ".tar.bz2", ".tar.xz")):
        return "tar"
    return name.rpartition(".")[2] if "." in name else ""


def is_clutter(name: str) -> bool:
    """Say whether a file or folder is one of those that operating systems leave behind."""
    return name.startswith("._") or name.lower() in _CLUTTER


def natural_key(path: str) -> str:
    """Return a sort key that puts 2 before 10, in any script's digits and any letter case.

    This order gives pages the numbers that indexes store, so it must not change. Paths that would
    tie, such as "01" and "1", go in the order of their characters.
    """
    folded = path.casefold().translate(_SEPARATORS_FIRST)
    return f"{_NUMBER.sub(_sortable_number, folded)}\0{path}"


def _sortable_number(digits: re.Match[str]) -> str:
    """Write a number after its length, so that text order is numeric order."""
    value = str(int(digits[0]))
    return f"0{chr(len(value))}{value}"  # the zero keeps it where digits sort among letters


def printable(path: str) -> str:
    r"""Escape the bytes of a name that are not UTF-8, as in `\udce9`, so a table can hold it."""
    return path if path.isascii() else path.encode(errors="backslashreplace").decode()


def unescaped(path: str) -> str:
    """Undo `printable`, and so return a name that the operating system can open."""
    return _ESCAPED_BYTE.sub(lambda escape: chr(int(escape[1], 16)), path)


def spelling_key(path: str) -> str:
    """Return a key that is the same however a path was typed.

    Its accents are composed, its backslashes are slashes, and `printable` is undone.
    """
    return normalize("NFC", unescaped(path).replace("\\", "/"))


def spellings(path: str) -> list[str]:
    """Return the different forms in which storage may hold a typed path, beginning with itself."""
    composed = spelling_key(path)
    decomposed = normalize("NFD", composed)  # as macOS stores accents
    forms = [path, unescaped(path), composed, decomposed]
    # Under an ASCII locale, Python knows a name on a disk only by its escaped UTF-8 bytes.
    as_bytes = [os.fsdecode(form.encode(errors="surrogateescape")) for form in forms]
    return list(dict.fromkeys(forms + as_bytes))
