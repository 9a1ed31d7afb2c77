"""Commits text to the index now and then, holding its lock only for that long."""

import logging
import time
from collections import defaultdict

from scriptid.errors import ScriptidError
from scriptid.exports.pages import Indexed
from scriptid.index import transcripts
from scriptid.index.text.rows import to_rows
from scriptid.storage.store import Store
from scriptid.transcripts import Transcript

logger = logging.getLogger(__name__)

# A commit rewrites its shard. Text that misses one is not lost: the next run takes it from OUT.
INTERVAL, MOST_WAITING = 120.0, 2_000  # seconds, and pages


class TextWriter:
    def __init__(self, store: Store, run: str) -> None:
        self.refusal: str | None = None  # why the index has not taken some text
        self._store, self._run, self._last = store, run, time.monotonic()
        self._waiting = defaultdict[int, dict[str, Transcript]](dict)

    def add(self, found: Indexed, transcript: Transcript) -> None:
        self._waiting[found.shard][found.scan] = transcript
        count = sum(map(len, self._waiting.values()))
        if count >= MOST_WAITING or time.monotonic() > self._last + INTERVAL:
            self.commit()

    def commit(self) -> None:
        if not self._waiting:
            return
        try:
            for shard, texts in self._waiting.items():
                transcripts.commit(self._store, shard, to_rows(texts.items()))
        except (ScriptidError, OSError) as error:  # it is read-only, or `index` is running
            self.refusal = str(error)
            logger.info("The index did not take the text: %s", error)
        self._waiting.clear()
        self._last = time.monotonic()
