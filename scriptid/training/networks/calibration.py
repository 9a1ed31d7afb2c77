"""Fit the model's confidences to how often it is right, on pages that it has not seen."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from scriptid.scripts import NO_SCRIPT
from scriptid.training.synthesis.pages import RenderedPage, outline
from scriptid.vision.analyser import Analyser
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.classification import handwriting
from scriptid.vision.classification.decoder import FEATURES, Calibration, Decoder
from scriptid.vision.classification.scores import FAMILIES, PageScores

# The first two are not fitted, as no page here shows a real look-alike. They come from a trial in
# which Gujarati, Khmer and Armenian were left out of training.
UNFITTED: Calibration = {
    "strange_doubt": 0.11,
    "look_alike": 0.45,
    "ceilings": {},
    "blank": [0.5, 0.5],
    "han": [0.0],
    "handwritten": [0.0, 1.0],
    **{kind: [0.0] * count for kind, count in FEATURES.items()},
}
# Of pages, whose look misleads: woodblocks and lithographs of a hand, and hands as even as type
MISLEADING_SHARE = 0.03


def calibrate(
    analyser: Analyser, pages: Sequence[RenderedPage], han_pages: Sequence[RenderedPage]
) -> Calibration:
    weighed, blanks = [], (list[bool](), list[bool]())
    for page in pages:
        pyramid, lines, _ = analyser.segment(ArrayScan(page.pixels))
        if (scores := analyser.weigh(pyramid, lines)[1]) is None:
            blanks[bool(lines)].append(not page.lines)
        else:
            weighed.append((page, scores))
    fitted = {**UNFITTED, "blank": [round((sum(b) + 1) / (len(b) + 2), 4) for b in blanks]}
    # A line's features include its page's confidence, so pages are fitted first.
    for kind in ("page", "line"):
        rows = []
        for page, scores in weighed:
            decoder, scripts = Decoder(scores, fitted), _true_scripts(page, scores)
            if kind == "page":
                pairs = [(decoder.page()[0], {*scripts})]
            else:
                pairs = [(label, {s}) for label, s in zip(decoder.lines, scripts, strict=True)]
            rows += [
                (label.features, FAMILIES.get(label.script, label.script) in true, 1.0)
                for label, true in pairs
                if label.features
            ]
        fitted[kind] = _logistic_regression(rows, FEATURES[kind])
    fitted["handwritten"] = _logistic_regression(
        [
            (handwriting.features(scores), page.lines[0].line.handwritten == is_true, weight)
            for page, scores in weighed
            for is_true, weight in ((True, 1 - MISLEADING_SHARE), (False, MISLEADING_SHARE))
            if page.lines
        ],
        len(UNFITTED["handwritten"]),
    )
    return fitted | {"han": [_han_middle(analyser, han_pages)]}


def _han_middle(analyser: Analyser, pages: Sequence[RenderedPage]) -> float:
    odds: dict[str, list[float]] = {"Hans": [], "Hant": []}
    for page in pages:
        if scores := analyser.weigh(*analyser.segment(ArrayScan(page.pixels))[:2])[1]:
            odds[max(odds, key=[p.line.script for p in page.lines].count)].append(
                scores.variant("Hani")[0]
            )
    if not all(odds.values()):
        return 0
    inner = np.quantile(odds["Hans"], 0.9), np.quantile(odds["Hant"], 0.1)
    return round(float(np.mean(inner)), 4)


def _true_scripts(page: RenderedPage, scores: PageScores) -> list[str]:
    """Return the script that lies under the middle of each line that was found."""
    owners = np.zeros(page.pixels.shape, np.int32)
    for number, placed in enumerate(page.lines, 1):
        cv2.fillPoly(owners, [outline(placed, 1.3).astype(np.int32)], number)
    scripts = [NO_SCRIPT, *(FAMILIES.get(p.line.script, p.line.script) for p in page.lines)]
    middles = np.array([r.line.at(r.line.length / 2) for r in scores.predictions])
    x, y = np.clip(middles, 0, np.array(owners.shape[::-1]) - 1).astype(int).T
    return [scripts[number] for number in owners[y, x]]


def _logistic_regression(rows: Sequence[tuple[Any, bool, float]], features: int) -> list[float]:
    """Each row holds features, an outcome and a weight."""
    # A row of zeros with each outcome moves no weight, and lets a model that is never right, or
    # never wrong, be fitted too.
    rows = [*rows, ([0] * features, True, 1), ([0] * features, False, 1)]
    fitted = LogisticRegression(C=3, fit_intercept=False, solver="newton-cholesky")
    return fitted.fit(*map(np.array, zip(*rows, strict=True))).coef_[0].round(4).tolist()
