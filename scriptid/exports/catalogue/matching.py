"""Finds the documents of an index that a catalogue's name means."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from scriptid.index.queries.rows import query
from scriptid.storage.names import typed
from scriptid.storage.store import Location

Document = dict[str, Any]
_SUFFIX = re.compile(r"\.[A-Za-z]\w{1,3}$")
_QUALIFIER = re.compile(r"^\(.*?\) ?|^https?://.*/(?=.)")  # as in "(OCoLC)123", or an item's URL


class Documents:
    def __init__(self, index: Location) -> None:
        self._exact = defaultdict[str, list[Document]](list)
        self._by_folder = defaultdict[str, list[Document]](list)
        self._by_stem = defaultdict[str, list[Document]](list)
        for row in query(index, level="document").to_pylist():
            for name in {row["document"], row["item"]} - {None}:
                self._exact[_key(name)].append(row)
            *folders, last = _key(row["document"]).split("/")
            for depth in range(len(folders)):
                self._by_folder["/".join(folders[: depth + 1])].append(row)
            self._by_stem[_SUFFIX.sub("", last)].append(row)

    def named(self, names: Iterable[str]) -> list[Document]:
        """Return the documents with such a path or item, or else those in such a folder, or else
        the only one whose file or folder has that name."""
        found = (row for name in names for row in self._named(_key(name)))
        return [*{row["document"]: row for row in found}.values()]

    def _named(self, key: str) -> list[Document]:
        for name in key, _QUALIFIER.sub("", key):
            if rows := self._exact.get(name) or self._by_folder.get(name):
                return rows
            if len(rows := self._by_stem.get(name, [])) == 1:
                return rows
        return []


def _key(name: str) -> str:
    return typed(name).removeprefix("./").strip("/")
