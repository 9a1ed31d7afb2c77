"""Compares `em-neural` and `profile` with simpler forms of themselves."""

from pathlib import Path
from random import Random

import numpy as np

from scriptid.methods import em_neural, profile
from scriptid.models import Model, model_files
from scriptid.training.labels import read_labels
from scriptid.training.teaching.published import MethodTeacher, flatten
from scriptid.training.teaching.train import material_of

SEEDS = 5
NETWORKS = {
    "em-neural": {},
    "em-neural without the penalty": {"penalty": 0},
    "one network of the same size": {
        "networks": 1,
        "hidden": em_neural.NETWORKS * em_neural.HIDDEN,
    },
}


def ensembles(taught: Path, tried: Path) -> dict[str, list[float]]:
    """Return each variant's share of blocks right, for each seed."""
    learning, labels = _samples("em-neural", taught)
    samples, truth = _samples("em-neural", tried)

    def share(**settings: float) -> float:
        learnt = em_neural.fit(learning, labels, **settings)
        return _share_right(em_neural.score(learnt, samples), truth)

    return {
        name: [share(seed=seed, **settings) for seed in range(SEEDS)]
        for name, settings in NETWORKS.items()
    }


def harmonics_alone(taught: Path, tried: Path) -> float:
    """Return the share of lines right by the only features behind Chaudhury and Sheth's figure."""
    learning, labels = _samples("profile", taught)
    samples, truth = _samples("profile", tried)
    learnt = profile.fit(learning[:, : profile.HARMONICS], labels)
    return _share_right(profile.score(learnt, samples[:, : profile.HARMONICS]), truth)


def _samples(method: str, labels: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return a method's features for the labelled pages, and the number of each one's script."""
    base = model_files()
    rows = read_labels(str(labels))
    material = material_of(
        MethodTeacher(base, method, len(rows), Random(0)), Model.from_files(base), rows
    )
    samples, truth = flatten([*material.examples.values()], sorted({row.script for row in rows}))
    return np.array(samples), truth


def _share_right(scores: np.ndarray, truth: np.ndarray) -> float:
    return float(np.mean(scores.argmax(axis=1) == truth))
