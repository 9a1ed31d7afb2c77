"""The parts of a path, and the order in which people expect names."""

import os
import re
from unicodedata import normalize

# These mark a folder that `ocr` or `export` writes. No document's name gives a lone percent sign.
OWN_FOLDER = ".scriptid%"
OLD_MARK = "scriptid-ocr.txt"  # of releases 0.1 and 0.2

_CLUTTER = frozenset({"thumbs.db", "desktop.ini", ".ds_store", "__macosx", "@eadir", ".git"})
_NUMBER = re.compile(r"\d{1,100}")
_SPELLED_OUT = re.compile(r"\\u(dc[89a-f][0-9a-f])")
_MARKS = str.maketrans("/.", "\1\2")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def stem_of(path: str) -> str:
    name = name_of(path)
    return name.rpartition(".")[0] or name


def suffix_of(path: str) -> str:
    """Return the extension in lower case. A compressed TAR counts as a TAR."""
    name = name_of(path.partition("?")[0] if path.startswith(("http:", "https:")) else path).lower()
    if name.endswith((".tar.gz", ".tar.bz2", ".tar.xz")):
        return "tar"
    return name.rpartition(".")[2] if "." in name else ""


def is_clutter(name: str) -> bool:
    """Say whether a file or folder is one of those that operating systems leave behind."""
    return name.startswith("._") or name.lower() in _CLUTTER


def natural(path: str) -> str:
    """Return a sort key that puts 2 before 10, in any script's digits and any letter case."""

    def by_value(digits: re.Match[str]) -> str:
        value = str(int(digits[0]))
        return f"0{chr(len(value))}{value}"

    # The marks sort first, so that "p1.tif" precedes "p1-a.tif", and "a/z" precedes "a b/c".
    return f"{_NUMBER.sub(by_value, path.casefold().translate(_MARKS))}\0{path}"


def printable(path: str) -> str:
    """Spell out the bytes of a name that are not UTF-8, which no table could hold."""
    return path if path.isascii() else path.encode(errors="backslashreplace").decode()


def real(path: str) -> str:
    """Undo `printable`, which gives a name that the operating system can open."""
    return _SPELLED_OUT.sub(lambda code: chr(int(code[1], 16)), path)


def typed(path: str) -> str:
    """Return a key that is the same for each way of typing a name: accents, and backslashes."""
    return normalize("NFC", real(path).replace("\\", "/"))


def spellings(path: str) -> list[str]:
    """Return what a typed name may be in storage. macOS decomposes accents."""
    forms = [path, real(path), typed(path), normalize("NFD", typed(path))]
    # Under a locale of ASCII, a name on a disk is known only by its bytes.
    as_bytes = (os.fsdecode(form.encode(errors="surrogateescape")) for form in forms)
    return list(dict.fromkeys([*forms, *as_bytes]))
