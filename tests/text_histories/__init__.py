"""Plays random histories of an archive and its text, and checks that no text is lost or misplaced.

A history (`history`) has edits to the archive (`books`), files that a person edits or adds in the
output folder, and runs of `ocr` and `export`, some of them in trouble (`troubles`). After each run,
the index and the output folder are held against a record of what they must have (`expected`).
"""

import os
from unittest.mock import patch

from tests.scribes import scribes
from tests.text_histories.history import History


class _WithoutSync:
    """The `os` module with an `fsync` that does nothing, which saves waiting for the disk."""

    def __getattr__(self, name):
        return (lambda _: None) if name == "fsync" else getattr(os, name)


def play(folder, seed, rounds, endings=1):
    """Play one history, with shards so small that there are several."""
    with (
        scribes(folder / "engines"),
        patch("scriptid.index.shards.SHARD_PAGES", 4),
        patch("scriptid.execution.executor.PAUSE", 0),
        patch("scriptid.execution.pool.POLL", 0.01),
        patch("scriptid.storage.store.os", _WithoutSync()),
        patch("scriptid.exports.folder.destination.os", _WithoutSync()),
    ):
        History(folder / "library", seed).play(rounds, endings)
