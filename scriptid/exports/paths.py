"""The names of exported files. None leads out of its folder, or is that of another."""

import re
from hashlib import sha256

from scriptid.records import Page

_UNSAFE = {ord(c): f"%{ord(c):02X}" for c in [*map(chr, range(32)), *'\x7f\\:*?"<>|%']}
LONGEST_NAME = 200  # bytes


def folder_of(document: str) -> str:
    """Return a document's path below OUT, ending in a slash."""
    return "" if document == "." else "".join(f"{_safe(name)}/" for name in document.split("/"))


def file_id(page: Page, group: str = "OCR-D-SEG") -> str:
    """Return the name by which a METS file knows a page's file in one of its groups."""
    return f"{group}_{page.page_id}"


def flat_name(document: str) -> str:
    """Return one name for a document's whole path, which is as valid in a URL as on a disk."""
    plain = "_".join(re.findall(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*", document))[-LONGEST_NAME // 2 :]
    return plain if plain == document else f"{plain or 'document'}_{_digest(document)[:12]}"


def _safe(name: str) -> str:
    safe = name.translate(_UNSAFE) if name.strip(".") else "%" + "%2E" * len(name)
    if len(safe.encode()) <= LONGEST_NAME:
        return safe
    return f"{safe[: LONGEST_NAME // 5]}%-{_digest(name)}"


def _digest(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:16]
