"""Give each frame a script: in each line, the likeliest sequence that has few changes."""

import numpy as np

from scriptid.vision.classification.scores import PageScores

CHANGE_COST = 5.0  # log-odds, for each change of script inside a line


def best_path(scores: PageScores, present: list[int]) -> np.ndarray:
    """Return each frame's script, as one of the numbers in `present`."""
    logs = scores.logs[:, present]
    by_line = scores.lines.sum(logs)
    path = by_line.argmax(axis=1)[scores.lines.owner]
    # A line keeps to its best script, unless leaving it could gain more than one change costs.
    possible_gains = scores.lines.sum(logs.max(axis=1)) - by_line.max(axis=1)
    for line in np.flatnonzero(possible_gains > CHANGE_COST).tolist():
        frames = scores.lines.of(line)
        path[frames] = _viterbi(logs[frames].tolist())
    return np.array(present)[path]


def _viterbi(logs: list[list[float]]) -> list[int]:
    """Return the column to take in each row, so that their sum less the changes' cost is most."""
    totals = [logs[0]]  # of the best path that ends in each column of each row
    for row in logs[1:]:
        after_change = max(totals[-1]) - CHANGE_COST
        pairs = zip(totals[-1], row, strict=True)
        totals.append([max(total, after_change) + log for total, log in pairs])
    path = [totals[-1].index(max(totals[-1]))]
    for row in reversed(totals[:-1]):
        stays = row[path[-1]] >= max(row) - CHANGE_COST
        path.append(path[-1] if stays else row.index(max(row)))
    return path[::-1]
