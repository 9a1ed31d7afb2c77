"""Joshi, Garg and Sivaswamy: oriented energy picks a group of scripts, and finer features one."""

import math

import numpy as np

from scriptid.methods import filters, learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH = ribbons.BLOCK_LENGTH  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = True  # short lines are joined end to end to fill one

CYCLES = 4
ORIENTATIONS = 8
BANDS = 12  # of the horizontal projection
SCRIPTS_A_GROUP = 3  # on average


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the log energy in each orientation, then ratios of energies, then the profile."""
    bank = filters.log_gabor_bank(CYCLES, ORIENTATIONS)
    energies = np.log(filters.energies(ribbons.block(ribbon), bank))
    right_angle = ORIENTATIONS // 2  # in steps between orientations
    ratios_at_45_degrees = energies - np.roll(energies, right_angle // 2)
    # The second half of these would only repeat the first.
    ratios_at_90_degrees = (energies - np.roll(energies, right_angle))[:right_angle]
    profile = ribbons.profile(ribbon, BANDS)
    return np.concatenate(
        [energies - energies.mean(), ratios_at_45_degrees, ratios_at_90_degrees, profile]
    )


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    """Store the samples, and cluster the scripts into groups by their mean energies.

    The paper's own groups suit only its ten scripts.
    """
    from sklearn.cluster import AgglomerativeClustering

    learnt = learners.fit_neighbours(samples, labels)
    means = learners.means_by_label(learnt["points"][:, :ORIENTATIONS], labels)
    group_count = math.ceil(len(means) / SCRIPTS_A_GROUP)
    return {**learnt, "groups": AgglomerativeClustering(group_count).fit_predict(means)}


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    """Return the log probability of a script's group, times that of the script within it.

    Neighbours vote on the group by the energies alone, and on the script by all the features.
    """
    points = learnt["points"]
    labels = learnt["labels"]
    group_of_script = learnt["groups"]
    group_of_point = group_of_script[labels]
    queries = learners.project(learnt, samples)
    by_group = learners.neighbour_votes(
        points[:, :ORIENTATIONS], group_of_point, queries[:, :ORIENTATIONS]
    )
    probabilities = by_group[:, group_of_script]
    for group in np.unique(group_of_script):
        in_group = group_of_point == group
        scripts, renumbered = np.unique(labels[in_group], return_inverse=True)
        probabilities[:, scripts] *= learners.neighbour_votes(points[in_group], renumbered, queries)
    return np.log(probabilities)
