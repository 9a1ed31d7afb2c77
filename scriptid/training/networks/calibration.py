"""Fit the model's confidences to how often it is right, on pages in fonts that it has not seen."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from scriptid.scripts import NO_SCRIPT, UNKNOWN
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, outline, render
from scriptid.training.synthesis.texts import HAN
from scriptid.vision.analyser import Analyser
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.classification.decoder import FEATURES, Calibration, Decoder
from scriptid.vision.classification.scores import FAMILIES, PageScores

# A mirrored script is one that no training has seen. These look too much the same in a mirror.
SYMMETRIC = {*HAN, "Latn", "Cyrl", "Grek", "Copt", "Cher", "Cans", "Ethi", "Mong"}
MIRRORED_SHARE, STRANGER_SHARE, BLANK_SHARE = 0.1, 0.04, 0.06
HAN_PAGES = 60
UNFITTED: Calibration = {
    "blank": [0.5, 0.5],
    "han": [0.0],
    "strange_doubt": 0.11,
    "look_alike": 0.45,
} | {kind: [0.0] * n for kind, n in FEATURES.items()}


def calibrate(analyser: Analyser, fonts: FontSet, count: int, seed: int) -> Calibration:
    weighed, blanks = [], (list[bool](), list[bool]())
    for page in trial_pages(fonts, count, Random(seed)):
        pyramid, lines, _ = analyser.segment(ArrayScan(page.pixels))
        if (scores := analyser.weigh(pyramid, lines)[1]) is None:
            blanks[bool(lines)].append(not page.lines)
        else:
            weighed.append((scores, _true_scripts(page, scores)))
    fitted = {**UNFITTED, "blank": [round((sum(b) + 1) / (len(b) + 2), 4) for b in blanks]}
    # A line's features include its page's confidence, so pages are fitted first.
    for kind in ("page", "line"):
        rows = []
        for scores, scripts in weighed:
            decoder = Decoder(scores, fitted)
            if kind == "page":
                pairs = [(decoder.page()[0], {*scripts})]
            else:
                pairs = [(label, {s}) for label, s in zip(decoder.lines, scripts, strict=True)]
            rows += [
                (x.features, FAMILIES.get(x.script, x.script) in true)
                for x, true in pairs
                if x.features
            ]
        fitted[kind] = _logistic_regression(*map(np.array, zip(*rows, strict=True)))
    return fitted


def han_middle(analyser: Analyser, fonts: FontSet, rng: Random) -> float:
    """`fonts` should have text faces of both forms, as the few held-out ones may not."""
    leanings: dict[str, list[float]] = {"Hans": [], "Hant": []}
    for script in [*leanings] * HAN_PAGES:
        page = render(fonts, PageSpec((script,), (400, 600), between(rng, 22, 40)), rng)
        if scores := analyser.weigh(*analyser.segment(ArrayScan(page.pixels))[:2])[1]:
            leanings[script].append(scores.variant("Hani")[0])
    inner = np.quantile(leanings["Hans"], 0.9), np.quantile(leanings["Hant"], 0.1)
    return round(float(np.mean(inner)), 4)


def trial_pages(fonts: FontSet, count: int, rng: Random) -> Iterator[RenderedPage]:
    """Yield pages from easy to illegible, and from a single word to full columns."""
    for _ in range(count):
        script = rng.choice(fonts.strangers if rng.random() < STRANGER_SHARE else fonts.scripts)
        height = between(rng, 9, 36)
        shape = (int(height * between(rng, 1.5, 40)), int(height * between(rng, 6, 30)))
        vertical = script == "Mong" or (script in HAN and rng.random() < 0.3)
        spec = PageSpec((script,), shape[::-1] if vertical else shape, height, vocabulary=60)
        spec = replace(spec, vertical=vertical, handwritten=rng.random() < 0.35)
        page = render(fonts, PageSpec((), (600, 400)) if rng.random() < BLANK_SHARE else spec, rng)
        if script not in SYMMETRIC and rng.random() < MIRRORED_SHARE:
            lines = [
                replace(
                    p,
                    centerline=p.centerline * (-1, 1) + (shape[1], 0),
                    line=replace(p.line, script=UNKNOWN),
                )
                for p in page.lines
            ]
            page = RenderedPage(cv2.flip(page.pixels, 1), lines)
        yield page


def _true_scripts(page: RenderedPage, scores: PageScores) -> list[str]:
    """Return the script that lies under the middle of each line that was found."""
    owners = np.zeros(page.pixels.shape, np.int32)
    for number, placed in enumerate(page.lines, 1):
        cv2.fillPoly(owners, [outline(placed, 1.3).astype(np.int32)], number)
    scripts = [NO_SCRIPT, *(FAMILIES.get(p.line.script, p.line.script) for p in page.lines)]
    middles = np.array([r.line.at(r.line.length / 2) for r in scores.predictions])
    x, y = np.clip(middles, 0, np.array(owners.shape[::-1]) - 1).astype(int).T
    return [scripts[number] for number in owners[y, x]]


def _logistic_regression(features: np.ndarray, right: np.ndarray) -> list[float]:
    fitted = LogisticRegression(C=3, fit_intercept=False, solver="newton-cholesky")
    return fitted.fit(features, right).coef_[0].round(4).tolist()
