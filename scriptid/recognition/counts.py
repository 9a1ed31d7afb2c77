"""What `ocr` counts of each document. OUT keeps this, so a run with nothing to do can sum up."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass
class Counts:
    """Numbers of pages, of a document or of a run."""

    with_text: int = 0
    partly_read: int = 0  # of those, the ones with lines that were withheld
    unreadable: list[int] = field(default_factory=list)  # a document's, by their numbers
    languages: Counter[str] = field(default_factory=Counter)
    left: Counter[str] = field(default_factory=Counter)  # out, by the work list that has them
    missing: Counter[str] = field(default_factory=Counter)  # by the package that they would use
    rejected: Counter[str] = field(default_factory=Counter)  # by what was wrong with an answer

    @classmethod
    def total(cls, parts: Iterable[Mapping[str, Any]]) -> Self:
        """Add up counts that have been stored as JSON."""
        total = cls()
        for part in parts:
            total.with_text += part["with_text"]
            total.partly_read += part["partly_read"]
            total.unreadable += part["unreadable"]
            total.languages.update(part["languages"])
            total.left.update(part["left"])
            total.missing.update(part["missing"])
            total.rejected.update(part["rejected"])
        return total
