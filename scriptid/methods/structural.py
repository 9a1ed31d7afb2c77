"""Spitz, and Pal and Chaudhuri: the structure of a line's letters, sorted by a decision tree."""

import numpy as np

from scriptid.methods import ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH = 24  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = False  # each ribbon is from a single line

LONG_RUN = 0.6 * ribbons.INK_ROWS  # a longer horizontal run is part of a headline or a baseline
STEM = 0.5 * ribbons.INK_ROWS  # a longer vertical run is part of a stem
MOST_CROSSINGS = 4  # columns that cross more strokes are counted with these
PROFILE_ZONES = 4
LEAF_SHARE = 0.03  # of a script's samples, that a leaf of the tree holds at the least
BASE_SHARE = 0.02  # that every script gets in every leaf, so that none is ruled out


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return counts of the letters' parts, for each line height of text, and then proportions."""
    concavity_rows = upward_concavities(ribbon)
    _, stats, _ = ribbons.components(ribbon)
    text_length = max(int(ribbon.any(axis=0).sum()), 1) / ribbons.ROWS
    counts = _counts(ribbon, len(stats), concavity_rows)
    proportions = _proportions(ribbon, stats, concavity_rows)
    return np.concatenate([np.divide(counts, text_length), proportions]).astype(np.float32)


def _counts(ribbon: np.ndarray, component_count: int, concavity_rows: np.ndarray) -> list[float]:
    """Return the features that grow with the length of the text."""
    ink = ribbon > 0
    skeleton = ribbons.thin(ribbon)

    rows, _, lengths = ribbons.runs(ribbon)
    is_long = lengths > LONG_RUN
    thirds = rows[is_long] * 3 // ribbons.ROWS
    long_runs_by_third = np.bincount(thirds, weights=lengths[is_long], minlength=3)

    crossings = np.count_nonzero(ink[1:] > ink[:-1], axis=0)[ink.any(axis=0)]
    columns_by_crossings = np.bincount(
        np.minimum(crossings, MOST_CROSSINGS), minlength=MOST_CROSSINGS + 1
    )

    _, _, vertical_lengths = ribbons.runs(ribbon.T)
    # The skeleton's share of the ink is 1 over the strokes' width, so a thick stem counts once.
    stems = np.count_nonzero(vertical_lengths > STEM) * skeleton.sum() / max(ink.sum(), 1)

    branches = ribbons.branches(skeleton)
    end_rows, _ = np.nonzero(branches == 1)
    junction_rows, _ = np.nonzero(branches >= 3)
    return [
        skeleton.sum(),  # the optical density, free of the strokes' weight
        component_count,
        *long_runs_by_third,
        *columns_by_crossings[1:],
        stems,
        *_count_by_half(end_rows),
        *_count_by_half(junction_rows),
        *_count_by_half(concavity_rows),
        *reservoirs(ribbon),
    ]


def _proportions(ribbon: np.ndarray, stats: np.ndarray, concavity_rows: np.ndarray) -> list[float]:
    """Return the features that say where in the line's height the ink and its components lie."""
    profile = ribbons.profile(ribbon, ribbons.ROWS)
    _, deviation, skew, _ = ribbons.moments(np.arange(ribbons.ROWS), weights=profile)
    _, tops, widths, heights, areas = stats.T if len(stats) else np.ones((5, 1))
    shapes = np.column_stack([tops, tops + heights, widths / heights])
    shape_means, shape_deviations, _, _ = ribbons.moments(shapes, weights=areas)
    return [
        *ribbons.profile(ribbon, PROFILE_ZONES),
        profile.max(),
        int(profile.argmax()),
        deviation,
        skew,
        concavity_rows.std() if len(concavity_rows) else 0,
        *shape_means,
        *shape_deviations,
    ]


def _count_by_half(rows: np.ndarray) -> list[int]:
    """Count some points by their rows: all, those in the upper half, and those in the lower."""
    return [len(rows), *np.bincount(rows * 2 // ribbons.ROWS, minlength=2)]


def upward_concavities(ribbon: np.ndarray) -> np.ndarray:
    """Return the row of each run that joins two runs which are apart in the row above."""
    rows, starts, lengths = ribbons.runs(ribbon)
    ends = starts + lengths - 1
    above = np.pad(ribbon > 0, ((1, 0), (0, 0)))  # each row holds the ribbon's row above it
    begins_run = np.diff(above, axis=1, prepend=False) & above
    runs_begun = np.cumsum(begins_run, axis=1)
    runs_touched = runs_begun[rows, ends] - runs_begun[rows, starts] + above[rows, starts]
    return rows[runs_touched > 1]


def reservoirs(ribbon: np.ndarray) -> list[float]:
    """Return the area of water that letters hold, poured from above, below, left and right."""
    water = np.zeros(4)
    for mask in ribbons.component_masks(ribbon):
        for side, turned in enumerate((mask, mask[::-1], mask.T, mask.T[::-1])):
            depths = turned.argmax(axis=0)  # of each column's first ink, from the top
            left_rim = np.minimum.accumulate(depths)
            right_rim = np.minimum.accumulate(depths[::-1])[::-1]
            surface = np.maximum(left_rim, right_rim)  # water stands as high as the lower rim
            water[side] += (depths - surface).sum()
    return water.tolist()


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    """Grow a decision tree. The papers' own trees are drawn by hand, for their own scripts."""
    from sklearn.tree import DecisionTreeClassifier

    classifier = DecisionTreeClassifier(
        criterion="entropy",
        min_samples_leaf=max(round(LEAF_SHARE * len(labels) / (labels.max() + 1)), 1),
        class_weight="balanced",
        random_state=0,
    )
    tree = classifier.fit(np.asarray(samples), labels).tree_
    # Each array has a row for each node.
    return {
        "children": np.column_stack([tree.children_left, tree.children_right]),  # -1 at a leaf
        "asks": tree.feature,  # the feature that the node tests
        "limits": tree.threshold,
        "shares": tree.value[:, 0],  # of each script
    }


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    """Return the logarithm of each script's share of the leaf that a sample reaches."""
    leaves = [_leaf_of(learnt, features) for features in samples]
    return np.log(learnt["shares"][leaves] + BASE_SHARE)


def _leaf_of(tree: Arrays, features: np.ndarray) -> int:
    node = 0
    while True:
        left, right = tree["children"][node]
        if left < 0:
            return node
        node = right if features[tree["asks"][node]] > tree["limits"][node] else left
