"""Shares out a queue of pages among the people who work through it at once."""

import threading
import time
from typing import NamedTuple

from scriptid.explorer.database import Row

BATCH = 12  # pages that a person is given at a time
RESERVED_SECONDS = 300  # for which a page is left to the person who was given it


class _Reservation(NamedTuple):
    reviewer: str
    until: float


class Reservations:
    """Who was lately given which page, so that two people do not review the same one."""

    def __init__(self) -> None:
        self._by_page: dict[str, _Reservation] = {}
        self._lock = threading.Lock()

    def pages_to_fetch(self) -> int:
        """Return how many of a queue's next pages are sure to include a batch that nobody has."""
        return len(self._by_page) + BATCH

    def take(self, pages: list[Row], reviewer: str) -> list[Row]:
        """Reserve and return a batch of the first pages that nobody else has.

        If others have them all, the first pages are returned anyway, so that no queue seems
        finished while pages wait.
        """
        with self._lock:
            now = time.monotonic()
            self._by_page = {page: held for page, held in self._by_page.items() if held.until > now}
            others = {page for page, held in self._by_page.items() if held.reviewer != reviewer}
            free = [page for page in pages if page["page_id"] not in others][:BATCH]
            for page in free:
                self._by_page[page["page_id"]] = _Reservation(
                    reviewer, until=now + RESERVED_SECONDS
                )
        return free or pages[:BATCH]
