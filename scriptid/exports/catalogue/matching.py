"""Finds the documents of an index that a catalogue's name means."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from scriptid.index.queries.rows import query
from scriptid.storage.names import spelling_key
from scriptid.storage.store import Location

DocumentRow = dict[str, Any]  # of the table `documents`
_SUFFIX = re.compile(r"\.[A-Za-z]\w{1,3}$")
_QUALIFIER = re.compile(r"^\(.*?\) ?|^https?://.*/(?=.)")  # as in "(OCoLC)123", or an item's URL


class DocumentFinder:
    """Looks up an index's documents by the various names that a catalogue may have for them."""

    def __init__(self, index: Location) -> None:
        self._exact = defaultdict[str, list[DocumentRow]](list)
        self._by_folder = defaultdict[str, list[DocumentRow]](list)
        self._by_stem = defaultdict[str, list[DocumentRow]](list)
        for row in query(index, level="document").to_pylist():
            for name in {row["document"], row["item"]} - {None}:
                self._exact[_key(name)].append(row)
            *folders, last = _key(row["document"]).split("/")
            for depth in range(len(folders)):
                self._by_folder["/".join(folders[: depth + 1])].append(row)
            self._by_stem[_SUFFIX.sub("", last)].append(row)

    def named(self, names: Iterable[str]) -> list[DocumentRow]:
        """Return the documents that any of these names means, each once."""
        found = (row for name in names for row in self._look_up(_key(name)))
        return [*{row["document"]: row for row in found}.values()]

    def _look_up(self, key: str) -> list[DocumentRow]:
        """Return the documents that one name means, by the first of these rules that finds any.

        - It is their path, or the identifier of their item.
        - It is a folder that they lie in.
        - It is the last step of one document's path, without its suffix, and of no other's.

        If none does, they are tried again without a prefix such as "(OCoLC)", or the start of a
        URL.
        """
        for name in key, _QUALIFIER.sub("", key):
            if rows := self._exact.get(name) or self._by_folder.get(name):
                return rows
            if len(rows := self._by_stem.get(name, [])) == 1:
                return rows
        return []


def _key(name: str) -> str:
    """Return a name in one spelling, whatever its accents' encoding and its slashes."""
    return spelling_key(name).removeprefix("./").strip("/")
