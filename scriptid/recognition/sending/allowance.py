"""How many more pages a run may send to each route. All of its shards share this."""

import threading
from collections import Counter

from scriptid.recognition.routes import Route

# After so many failures in a row the fault is the server's, and the run sends it no more.
MOST_UNANSWERED = 3
MOST_REJECTED = 20


class Allowance:
    def __init__(self) -> None:
        # All are by `Route.reader`.
        self._sent = Counter[str]()
        self._unanswered = Counter[str]()  # in a row
        self._rejected = Counter[str]()  # in a row
        self._stopped: dict[str, str] = {}  # with the reason
        self._lock = threading.Lock()

    def take(self, route: Route) -> str | None:
        """Count a page as sent, or else return why it must wait for another run."""
        with self._lock:
            if reason := self._stopped.get(route.reader):
                return reason
            if route.max_pages is not None and self._sent[route.reader] >= route.max_pages:
                return f"{route.name} has had the {route.max_pages:,} pages of its max_pages"
            self._sent[route.reader] += 1
            return None

    def note_unanswered(self, route: Route, cause: str) -> None:
        with self._lock:
            self._unanswered[route.reader] += 1
            if self._unanswered[route.reader] >= MOST_UNANSWERED:
                self._stopped.setdefault(route.reader, cause)

    def note_answered(self, route: Route, problem: str | None) -> None:
        """`problem` is why the answer was of no use, if it was not."""
        with self._lock:
            self._unanswered[route.reader] = 0
            self._rejected[route.reader] = self._rejected[route.reader] + 1 if problem else 0
            if route.is_server and self._rejected[route.reader] >= MOST_REJECTED:
                reason = f"{route.name} gave {MOST_REJECTED} useless answers in a row"
                self._stopped.setdefault(route.reader, reason)
