"""Joshi, Garg and Sivaswamy: oriented local energy finds a group, and finer features a script."""

import numpy as np

from scriptid.methods import filters, learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH, JOINS_LINES = ribbons.BLOCK_LENGTH, True
CYCLES, ORIENTATIONS, BANDS = 4, 8, 12
SCRIPTS_A_GROUP = 3  # on average


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the energies, the ratios of channels that are not neighbours, and the profile."""
    bank = filters.log_gabor_bank(CYCLES, ORIENTATIONS)
    energies = np.log(filters.energies(ribbons.block(ribbon), bank))
    ratios = energies - np.roll(energies, 2), (energies - np.roll(energies, 4))[:4]
    return np.concatenate([energies - energies.mean(), *ratios, ribbons.profile(ribbon, BANDS)])


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    """The paper's groups suit its ten scripts. These are found, so that any scripts will do."""
    from sklearn.cluster import AgglomerativeClustering

    learnt = learners.neighbours(samples, labels)
    means = learners.means_by_label(learnt["points"][:, :ORIENTATIONS], labels)
    groups = AgglomerativeClustering(-(-len(means) // SCRIPTS_A_GROUP)).fit_predict(means)
    return {**learnt, "groups": groups}


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    points, labels, groups = learnt["points"], learnt["labels"], learnt["groups"]
    asked = learners.project(learnt, samples)
    coarse = learners.shares(points[:, :ORIENTATIONS], groups[labels], asked[:, :ORIENTATIONS])
    probabilities = coarse[:, groups]
    for group in np.unique(groups):
        own = groups[labels] == group
        members, within = np.unique(labels[own], return_inverse=True)
        probabilities[:, members] *= learners.shares(points[own], within, asked)
    return np.log(probabilities)
