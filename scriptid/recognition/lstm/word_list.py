"""Looks words up in a Tesseract model's word list, which is a directed acyclic word graph.

The graph is an array of edges. A node is the place of its first edge, and the root's is 0. From its
lowest bit up, an edge holds a character's number, three flags, and the node that it leads to.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

HEADER_BYTES = 10  # a magic number, the number of characters, and that of edges
FLAG_BITS = 3
IS_LAST_EDGE = 1  # of its node
ENDS_WORD = 4
NODES_HELD = 5_000


class WordList:
    def __init__(self, component: np.ndarray, characters: Sequence[str]) -> None:
        self._edges = component[HEADER_BYTES:].view("<u8")
        self._characters = characters
        self._character_bits = int(component[2:6].view("<i4")[0]).bit_length()
        self._branches = lru_cache(NODES_HELD)(self._read_node)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._leads_to(word, node=0)

    def _leads_to(self, rest: str, node: int) -> bool:
        """Say whether a word ends with these letters after a node. A character may be several."""
        for character, following, ends_word in self._branches(node).get(rest[:1], ()):
            if rest == character and ends_word:
                return True
            goes_on = following and rest.startswith(character)
            if goes_on and self._leads_to(rest[len(character) :], following):
                return True
        return False

    def _read_node(self, node: int) -> dict[str, list[tuple[str, int, bool]]]:
        """Return each edge's character, next node and whether it ends a word, by first letter."""
        branches: dict[str, list[tuple[str, int, bool]]] = {}
        for edge in map(int, self._edges[node:]):
            rest, number = divmod(edge, 2**self._character_bits)
            following, flags = divmod(rest, 2**FLAG_BITS)
            character = self._characters[number]
            branch = character, following, bool(flags & ENDS_WORD)
            branches.setdefault(character[0], []).append(branch)
            if flags & IS_LAST_EDGE:
                break
        return branches
