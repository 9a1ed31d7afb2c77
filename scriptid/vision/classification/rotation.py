"""Find which way up a page is, from how the letters stand in a few of its windows."""

from collections.abc import Sequence

import numpy as np

from scriptid.vision.classification.windows import Windows
from scriptid.vision.inputs import FrameNetwork, log_softmax
from scriptid.vision.pyramid import Pyramid

CLEAR_LEAD = 3.0  # mean log-odds of the best rotation over the next, which end the search
UPRIGHT_PRIOR = 2.5  # log-odds. Most pages are stored upright
FLOOR = -6.0  # the most that one window can count against a rotation


def find_rotation(
    page: Pyramid, windows: Windows, attempts: Sequence[tuple[FrameNetwork, int]]
) -> int:
    """Return how far clockwise the page is turned, in degrees.

    Each attempt is a network and how many windows it reads. The first with a clear answer is the
    last to be made.
    """
    for network, count in attempts:
        probes = windows.spread(count)
        weights = probes.filled()  # a short line's window is mostly paper
        scores = weights @ np.maximum(_logs_by_turn(network, page, probes), FLOOR) / weights.sum()
        second, best = np.sort(scores)[-2:]
        if best - second > CLEAR_LEAD:
            break
    scores[0] += UPRIGHT_PRIOR / weights.sum() ** 0.5
    return 90 * int(scores.argmax())


def _logs_by_turn(network: FrameNetwork, page: Pyramid, probes: Windows) -> np.ndarray:
    """Return each window's log-probability that the page is turned by 0, 1, 2 and 3 quarters.

    A window is read both as it is and upside down, so that the network's own leanings cancel.
    """
    pixels = probes.cut(page)
    logits = network.logits(np.concatenate([pixels, pixels[:, ::-1, ::-1]]))
    logs = log_softmax(logits[..., network.channels.orientations].mean(axis=1))
    as_cut, upside_down = logs[: len(probes)], logs[len(probes) :]
    in_window = (as_cut + upside_down[:, [2, 3, 0, 1]]) / 2
    # The page's turn is that of the letters in a window, plus that of the window's line.
    line_turns = np.array([[probes.lines[owner].quarter] for owner in probes.owners.tolist()])
    return np.take_along_axis(in_window, (np.arange(4) - line_turns) % 4, axis=1)
