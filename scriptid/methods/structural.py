"""Spitz, and Pal and Chaudhuri: the build of a line's letters, sorted by a decision tree."""

import numpy as np

from scriptid.methods import ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH, JOINS_LINES = 24, False
LEAF_SHARE = 0.03  # of a script's samples, at the least


def describe(ribbon: np.ndarray) -> np.ndarray:
    ink, skeleton = ribbon > 0, ribbons.thin(ribbon)
    inked = ink.any(axis=0)
    letters = max(int(inked.sum()), 1) / ribbons.ROWS  # the line's length, in heights
    boxes = ribbons.components(ribbon)[1]
    _, tops, widths, heights, areas = boxes.T if len(boxes) else np.ones((5, 1))
    profile = ribbons.profile(ribbon, ribbons.ROWS)
    rows, _, lengths = ribbons.runs(ribbon)
    long = lengths > 0.6 * ribbons.INK_ROWS
    crossings = np.count_nonzero(ink[1:] > ink[:-1], axis=0)[inked]
    stems = ribbons.runs(ribbon.T)[2]
    branches = ribbons.branches(skeleton)
    concavities = upward_concavities(ribbon)
    counted = [
        skeleton.sum(),  # optical density, free of the strokes' weight
        len(boxes),
        *np.bincount(
            rows[long] * 3 // ribbons.ROWS, lengths[long], 3
        ),  # the headline, the baseline
        *np.bincount(np.minimum(crossings, 4), minlength=5)[1:],
        np.count_nonzero(stems > 0.5 * ribbons.INK_ROWS) * skeleton.sum() / max(ink.sum(), 1),
        *_by_zone(np.nonzero(branches == 1)[0]),
        *_by_zone(np.nonzero(branches >= 3)[0]),
        *_by_zone(concavities),
        *reservoirs(ribbon),
    ]
    measured = [
        *ribbons.profile(ribbon, 4),  # the zones
        profile.max(),
        profile.argmax(),
        *ribbons.moments(np.arange(ribbons.ROWS), profile)[1:3],
        concavities.std() if len(concavities) else 0,
        *ribbons.moments(np.column_stack([tops, tops + heights, widths / heights]), areas)[:2].flat,
    ]
    return np.concatenate([np.divide(counted, letters), measured]).astype(np.float32)


def _by_zone(rows: np.ndarray) -> list[int]:
    return [len(rows), *np.bincount(rows * 2 // ribbons.ROWS, minlength=2)]


def upward_concavities(ribbon: np.ndarray) -> np.ndarray:
    """Return the row of each run that joins two runs which are apart in the row above."""
    rows, starts, lengths = ribbons.runs(ribbon)
    above = np.pad(ribbon > 0, ((1, 0), (0, 0)))
    begun = np.cumsum(np.diff(above, axis=1, prepend=False) & above, axis=1)
    met = begun[rows, starts + lengths - 1] - begun[rows, starts] + above[rows, starts]
    return rows[met > 1]


def reservoirs(ribbon: np.ndarray) -> list[float]:
    """Return the water that letters hold when poured from above, below, the left and the right."""
    labels, boxes, _ = ribbons.components(ribbon)
    water = np.zeros(4)
    for number, (x, y, width, height, _) in enumerate(boxes.tolist(), 1):
        shape = labels[y : y + height, x : x + width] == number
        for side, seen in enumerate((shape, shape[::-1], shape.T, shape.T[::-1])):
            depth = seen.argmax(axis=0)
            level = np.maximum(
                np.minimum.accumulate(depth), np.minimum.accumulate(depth[::-1])[::-1]
            )
            water[side] += (depth - level).sum()
    return water.tolist()


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    """The papers' trees are drawn by hand for their own scripts. This one is grown."""
    from sklearn.tree import DecisionTreeClassifier

    leaf = max(round(LEAF_SHARE * len(labels) / (labels.max() + 1)), 1)
    grown = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=leaf, random_state=0)
    tree = grown.set_params(class_weight="balanced").fit(np.asarray(samples), labels).tree_
    children = np.column_stack([tree.children_left, tree.children_right])
    return {
        "children": children,
        "asks": tree.feature,
        "limits": tree.threshold,
        "shares": tree.value[:, 0],
    }


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    leaves = []
    for features in samples:
        node = 0
        while learnt["children"][node, 0] >= 0:
            node = learnt["children"][
                node, int(features[learnt["asks"][node]] > learnt["limits"][node])
            ]
        leaves.append(node)
    return np.log(learnt["shares"][leaves] + 0.02)
