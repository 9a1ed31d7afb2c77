"""Shares out a queue of pages among the people who work through it at once."""

import threading
import time
from typing import Any

Row = dict[str, Any]

BATCH = 12
CLAIM_SECONDS = 300  # for which a page is left to the person who was given it


class Claims:
    def __init__(self) -> None:
        self._holders: dict[str, tuple[str, float]] = {}  # by page id: who has it, and until when
        self._lock = threading.Lock()

    def enough(self) -> int:
        """Return how many of the queue's next pages are sure to include a free batch."""
        return len(self._holders) + BATCH

    def take(self, pages: list[Row], reviewer: str) -> list[Row]:
        """Give a person the first pages that nobody else has, or else the first of all."""
        with self._lock:
            now = time.monotonic()
            self._holders = {page: held for page, held in self._holders.items() if held[1] > now}
            taken = {page for page, (holder, _) in self._holders.items() if holder != reviewer}
            free = [page for page in pages if page["page_id"] not in taken][:BATCH]
            for page in free:
                self._holders[page["page_id"]] = reviewer, now + CLAIM_SECONDS
        return free or pages[:BATCH]
