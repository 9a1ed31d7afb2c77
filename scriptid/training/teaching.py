"""Adapt the shipped model to a user's labelled pages, with scikit-learn on its features."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from scriptid.archive import OutputFolder
from scriptid.errors import ScriptidError
from scriptid.models import SHIPPED, describe, fingerprint, load_model, model_files
from scriptid.training import memory
from scriptid.training.evaluation import Evaluation, judge
from scriptid.training.frames import Cutter, Frames
from scriptid.training.labels import Labelled, read_labels, scans_of
from scriptid.vision.lesson import Lesson

HELD_BACK = 0.2  # of each script's pages
MOST_FRAMES = 60_000  # of all scripts together: a fit then takes under a minute and a gigabyte
MOST_PAGES = 300  # of one script; more add nothing to a linear model
TAUGHT_WEIGHT = 1_500  # of one script's frames together, where a remembered frame has 1
STRENGTH = 0.01  # scikit-learn's C


@dataclass(frozen=True)
class Training:
    fingerprint: str
    rows: int  # that the model was taught from
    # On held-back pages, by a model taught without them. None if no script has two pages.
    before: Evaluation | None
    after: Evaluation | None
    unused: list[str]  # rows in which no text was found


def train(labels: str | os.PathLike[str], model: str | os.PathLike[str]) -> Training:
    """Write a model to the new folder `model`. It is taught from all pages, held back or not."""
    (folder := OutputFolder(model)).require_empty()
    rng, base = Random(0), model_files()
    rows, held = _split(read_labels(os.fspath(labels)), rng)
    cutter, frames = Cutter(base), list[Frames]()
    for own, scan in scans_of(rows):
        try:
            if isinstance(scan, Exception):
                raise scan
            frames += (
                _thinned(f, MOST_FRAMES // len(rows), rng) for f in cutter.frames(scan, own, rng)
            )
        except ScriptidError as error:
            raise ScriptidError(f"{own[0].file}, page {own[0].page}: {error}") from error
    if not frames:
        raise ScriptidError(
            "No text was found on the labelled pages, so there is nothing to learn."
        )

    before = after = None
    if held and (rest := [f for f in frames if f.row not in held]):
        trial = load_model(_taught(base, rest))
        before, after = (judge(m, [r for r in rows if r in held]) for m in (cutter.model, trial))
    files = _taught(base, frames)
    for name, data in files.items():
        folder.write(name, data)
    used = {f.row for f in frames}
    unused = [f"{r.file}, page {r.page}: no text was found" for r in rows if r not in used]
    return Training(fingerprint(files), len(frames), before, after, unused)


def _split(labels: Sequence[Labelled], rng: Random) -> tuple[list[Labelled], set[Labelled]]:
    """Return the rows to use, and those of them to hold back: whole pages, never all."""
    pages = defaultdict(list)
    for row in dict.fromkeys(labels):
        pages[row.file, row.page].append(row)
    by_script = defaultdict(list)
    for rows in pages.values():
        by_script[rows[0].script].append(rows)
    used, held = [], set[Labelled]()
    for own in by_script.values():
        chosen = rng.sample(own, min(len(own), MOST_PAGES))
        used += [row for rows in chosen for row in rows]
        count = max(round(HELD_BACK * len(chosen)), len(chosen) > 1)
        held.update(row for rows in chosen[:count] for row in rows)
    return used, held


def _thinned(frames: Frames, most: int, rng: Random) -> Frames:
    keep = rng.sample(range(len(frames.poses)), min(max(most, 16), len(frames.poses)))
    return Frames(frames.row, frames.script, frames.features[keep], frames.poses[keep])


def _taught(base: dict[str, bytes], frames: Sequence[Frames]) -> dict[str, bytes]:
    about = json.loads(base["model.json"]) | {"lesson": _lesson(frames).stored()}
    return base | {"model.json": describe(base, about)}


def _lesson(frames: Sequence[Frames]) -> Lesson:
    """Tell the taught frames from remembered frames of all other scripts."""
    seen = [(f.script, pose) for f in frames for pose in f.poses.tolist()]
    numbers = {outcome: number for number, outcome in enumerate(sorted({*seen}), 1)}
    names, groups, counts = np.unique([s for s, _ in seen], return_inverse=True, return_counts=True)
    remembered, scripts = memory.recall(SHIPPED / memory.FILE)
    # A taught script's own remembered frames are left out, or they would speak against it.
    others = remembered[~np.isin(scripts, names)]
    features = np.concatenate([*(f.features for f in frames), others])
    outcomes = [numbers[outcome] for outcome in seen] + [0] * len(others)
    weights = np.concatenate([TAUGHT_WEIGHT / counts[groups], np.ones(len(others))])
    mean, spread = remembered.mean(axis=0), remembered.std(axis=0) + 0.1 * remembered.std()
    fitted = LogisticRegression(C=STRENGTH, max_iter=500)
    fitted.fit((features - mean) / spread, outcomes, weights)
    slopes, biases = fitted.coef_ / spread, fitted.intercept_
    if len(slopes) == 1:  # two outcomes share one row
        slopes, biases = np.pad(slopes, ((1, 0), (0, 0))), np.pad(biases, (1, 0))
    return Lesson([*numbers], slopes.T, biases - slopes @ mean)
