"""The names of exported files. None can lead out of OUT, and no two documents get the same."""

import re
from hashlib import sha256

from scriptid.records import Page

LONGEST_NAME = 200  # bytes of a folder's name. File systems allow 255
SHORTENED_NAME = 40  # characters that are kept of a longer one, each of up to four bytes
LONGEST_FLAT_NAME = 100  # characters

# What some file system forbids, and the percent sign, which keeps the escaped names distinct
_UNSAFE = [*map(chr, range(32)), *'\x7f\\:*?"<>|%']
_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in _UNSAFE}
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*")


def folder_of(document: str) -> str:
    """Return a document's folder below OUT, ending in a slash. The top folder's is empty."""
    if document == ".":
        return ""
    return "".join(f"{_safe_name(name)}/" for name in document.split("/"))


def flat_name(document: str) -> str:
    """Return one name for a document's whole path, which is as valid in a URL as on a disk.

    If anything had to be changed, the name ends in a digest of the path, to keep it distinct.
    """
    plain = "_".join(_PLAIN_WORD.findall(document))[-LONGEST_FLAT_NAME:]
    return plain if plain == document else f"{plain or 'document'}_{_digest(document)[:12]}"


def stem_of(prefix: str, page: int, page_id: str, *, shares_number: bool) -> str:
    """Return the path of a page's files without their suffix, such as `book/0007`.

    If another page of the document has the same number, the page's id is added.
    """
    return f"{prefix}{page:04}-{page_id}" if shares_number else f"{prefix}{page:04}"


def suffix_of(path: str) -> str:
    """Return what follows a path's last dot."""
    return path.rpartition(".")[2]


def file_id(page: Page, group: str = "OCR-D-SEG") -> str:
    """Return the name by which a METS file knows a page's file in one of its groups."""
    return f"{group}_{page.page_id}"


def _safe_name(name: str) -> str:
    """Return one step of a document's path as a name that any file system takes.

    A name that is empty or all dots, such as `..`, is escaped whole. A long one is cut short, and
    ends in a digest.
    """
    is_only_dots = not name.strip(".")
    safe = "%" + "%2E" * len(name) if is_only_dots else name.translate(_ESCAPES)
    if len(safe.encode()) <= LONGEST_NAME:
        return safe
    return f"{safe[:SHORTENED_NAME]}%-{_digest(name)}"


def _digest(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:16]
