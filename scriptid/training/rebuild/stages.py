"""Keep what each stage makes in a folder that is named after all that it was made from.

A stage whose inputs have changed so gets a new folder and starts again, and any other resumes or is
found finished. No folder is ever deleted: undo a change, and the earlier work is taken up again.
"""

import json
import logging
import multiprocessing
import os
import pickle
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from scriptid.training.rebuild import fingerprints

T = TypeVar("T")
Value = tuple[str, Mapping[str, Any], Callable[[], T]]  # the arguments of `Stages.value`
RECORD = "stage.json"
VALUE = "value.pickle"

log = logging.getLogger(__name__)


class Stages:
    def __init__(self, work: Path) -> None:
        self._work = work.resolve()
        self._commit = current_commit()
        self.records: dict[str, dict[str, Any]] = {}  # of the stages that were needed, by name

    def folder(self, name: str, inputs: Mapping[str, Any], make: Callable[[Path], None]) -> Path:
        """Return the stage's folder, which `make` fills. It may find its own unfinished work."""
        folder = self._work / f"{name}-{fingerprints.of_values(inputs)}"
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):  # another run may be making it
            record: dict[str, Any] = {"inputs": inputs, "commits": [], "is_finished": False}
            if (folder / RECORD).exists():
                record = json.loads((folder / RECORD).read_text())
            if not record["is_finished"]:
                log.info("%s %s", "Resuming" if record["commits"] else "Making", folder)
                record["commits"] = [*dict.fromkeys([*record["commits"], self._commit])]
                _write(folder, record)
                make(folder)
                _write(folder, record | {"is_finished": True})
        self.records[name] = {"inputs": inputs, "commits": record["commits"]}
        return folder

    def value(self, name: str, inputs: Mapping[str, Any], make: Callable[[], T]) -> T:
        """Return what `make` returns, or what it returned for the same inputs before."""
        with (self.folder(name, inputs, partial(_save, make)) / VALUE).open("rb") as file:
            return pickle.load(file)

    def values(self, wanted: Sequence[Value[T]]) -> list[T]:
        """Return what `value` does for each, having made them on all the cores."""

        def make_each(share: Sequence[Value[T]]) -> None:
            for name, inputs, make in share:
                self.folder(name, inputs, partial(_save, make))

        count = min(len(os.sched_getaffinity(0)), len(wanted))
        forks = multiprocessing.get_context("fork")  # they need the fonts that this one has opened
        workers = [forks.Process(target=make_each, args=[wanted[n::count]]) for n in range(count)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        # Whatever a worker failed to make is tried again here, which raises its error.
        return [self.value(*each) for each in wanted]


def current_commit() -> str:
    """Return this code's commit, with "-dirty" after it if the code has been edited since."""
    command = ["git", "describe", "--always", "--dirty", "--exclude=*", "--abbrev=12"]
    try:
        return subprocess.check_output(
            command, cwd=Path(__file__).parent, text=True, stderr=subprocess.DEVNULL
        ).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def _save(make: Callable[[], object], folder: Path) -> None:
    with (folder / VALUE).open("wb") as file:
        pickle.dump(make(), file)


def _write(folder: Path, record: Mapping[str, Any]) -> None:
    unfinished = folder / f"{RECORD}.new"
    unfinished.write_text(json.dumps(record, indent=1))
    unfinished.replace(folder / RECORD)
