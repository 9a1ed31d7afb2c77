"""Decide which scripts are really on a page, so that a few stray frames add none.

A frame is a stretch of a line about one letter wide, for which the classifier gives one answer.
`PageScores` explains the arrays that are used here.
"""

import numpy as np

from scriptid.scripts import UNKNOWN
from scriptid.vision.classification.scores import FLOOR, PARTLY_HAN, PageScores

# Log-odds of each script as a page's main one. They tell only where there are just a few words.
COMMONNESS = {
    **dict.fromkeys(("Latn", "Arab", "Cyrl", "Deva", "Hani"), 0.7),
    **dict.fromkeys(("Copt", "Cher", "Cans", "Olck", "Thaa", "Mong", "Latf"), -1.5),
    UNKNOWN: -3.0,
}
RUN = 3  # frames, about a short word
# Log-odds by which a run of frames must prefer another script, before it counts as evidence
PRINT_MARGIN, HANDWRITING_MARGIN = 3.0, 5.0
MISFIT_WEIGHT = 2.5  # ornaments fit every script badly, so a script's own bad fit counts against it
# The evidence that lists a script on a clean page is about one word's. A page in doubt needs more.
LEAST_EVIDENCE, DOUBT_WEIGHT = 6.0, 6.0
# A long page needs more too. Each frame adds this weight times the probability that the page's
# other text gives to the script, up to a limit.
RESEMBLANCE_WEIGHT, MOST_A_FRAME = 5.0, 0.01
# These multiply the evidence that is needed. Latin needs less, as books in all scripts quote it.
# An unknown script needs more, as any odd typeface looks unknown.
FACTORS = {"Latn": 0.5, UNKNOWN: 3.0}
# Beside Japanese or Korean, Chinese takes so many lines, of so many frames each, that make up such
# a share of the page, and have this mean log-probability of Han.
HAN_LINES, HAN_FRAMES, HAN_PAGE_SHARE, HAN_FIT = 3, 12, 0.15, -0.6


def scripts_present(scores: PageScores) -> list[int]:
    """Return the scripts that are on the page, by their numbers in `scores.scripts`.

    It starts with the main one, and adds the best supported other until none has enough evidence.
    """
    runs = _run_means(scores)
    margin = HANDWRITING_MARGIN if scores.handwritten > 0 else PRINT_MARGIN
    fits = runs - scores.prior * scores.lettered[:, None]
    claims = runs - margin + MISFIT_WEIGHT * fits
    weights = scores.lettered**4  # only frames that are surely letters are evidence

    found = [_main_script(scores)]
    while True:
        explained = runs[:, found].max(axis=1)
        evidence = weights @ np.maximum(claims - explained[:, None], 0)
        evidence /= _needed_evidence(scores, is_explained=explained == runs.max(axis=1))
        evidence[found] = 0
        if evidence.max() < 1:
            return found + _chinese_beside(scores, found)
        found.append(int(evidence.argmax()))


def _needed_evidence(scores: PageScores, is_explained: np.ndarray) -> np.ndarray:
    """Return the evidence that each script needs, given the frames that listed scripts explain.

    A long page of Telugu has some words that pass for Kannada, and none that pass for Latin. What
    shows this is that all its other frames lean a little towards Kannada too.
    """
    mean_logs = is_explained @ scores.strict_logs / (is_explained @ scores.lettered + 1e-6)
    resemblance = np.maximum(np.exp(mean_logs - scores.prior) - np.exp(FLOOR), 0)
    for_each_frame = np.minimum(RESEMBLANCE_WEIGHT * resemblance, MOST_A_FRAME)
    needed = LEAST_EVIDENCE + for_each_frame * scores.lettered.sum()
    factors = [FACTORS.get(script, 1) for script in scores.scripts]
    return needed * factors * (1 + DOUBT_WEIGHT * scores.doubt)


def _main_script(scores: PageScores) -> int:
    """Neighbouring frames err together, so their weight is only the root of their count."""
    means = scores.lengths @ scores.logs / scores.lengths.sum()
    commonness = [COMMONNESS.get(script, 0) for script in scores.scripts]
    return int((means * scores.lettered.sum() ** 0.5 + commonness).argmax())


def _run_means(scores: PageScores) -> np.ndarray:
    """Return each frame's logs, averaged with those of its two neighbours in the line."""
    owners = scores.lines.owner
    has_neighbour = (owners[1:] == owners[:-1])[:, None]
    total = scores.logs.copy()
    total[1:] += scores.logs[:-1] * has_neighbour
    total[:-1] += scores.logs[1:] * has_neighbour
    return total / RUN


def _chinese_beside(scores: PageScores, found: list[int]) -> list[int]:
    """Return Han, if a Japanese or Korean page has whole lines without any kana or Hangul."""
    hosts = [number for number in found if scores.scripts[number] in PARTLY_HAN]
    if not hosts or "Hani" not in scores.scripts:
        return []
    han = scores.scripts.index("Hani")
    logs = scores.strict_logs
    frames = scores.lines.sum(scores.lettered)
    fits_han = scores.lines.sum(logs[:, han]) > HAN_FIT * frames
    has_host_letter = scores.lines.max(logs[:, hosts].max(axis=1) - logs[:, han]) >= PRINT_MARGIN
    is_chinese = fits_han & ~has_host_letter & (frames >= HAN_FRAMES)
    share = frames[is_chinese].sum() / frames.sum()
    is_enough = is_chinese.sum() >= HAN_LINES and share > HAN_PAGE_SHARE
    return [han] if is_enough and han not in found else []
