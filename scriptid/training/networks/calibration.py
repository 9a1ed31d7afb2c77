"""Fit the model's confidences to how often it is right, on pages that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from scriptid.models import Model, load_network
from scriptid.models.description import read_description
from scriptid.scripts import NO_TEXT, UNKNOWN, VARIANTS
from scriptid.training.examples.trial_pages import TrialPage
from scriptid.vision.analyser import Evidence
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.calibration import Calibration
from scriptid.vision.classification import handwriting
from scriptid.vision.classification.cascade import Doubt, Scouting
from scriptid.vision.classification.classifier import FEWEST_SCOUTED
from scriptid.vision.classification.decoder import Decoder
from scriptid.vision.classification.families import family_of
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.classification.variants import VariantOdds
from scriptid.vision.classification.windows import Windows

# With these, the scout is never trusted, and every probability is a half.
UNFITTED = Calibration(
    page=[0.0] * 5,
    line=[0.0] * 7,
    handwritten=[0.0] * 2,
    blank=[0.0] * 2,
    picture=[0.0] * 6,
    han_middle=0,
    scout_doubt=-1,
    scout_handwriting=0,
    strange_doubt=1,
    look_alike=0.45,  # not fitted. It is just below a half, so that such a page is doubtful
    ceilings={},
)
# The share of pages that look like the other kind: prints of a hand, and hands as even as type.
MISLEADING_SHARE = 0.03
# The detector has learnt from rendered pictures, so it finds lines in few of them. This weight
# makes up for that.
PICTURE_WEIGHT = 5
# Of the pages that the classifier finds handwritten, the share that the scout may keep from it
SCOUT_SLIPS = 0.01
STRANGE_MARGIN = 0.8  # the most doubt at which the scout is trusted, as a share of `strange_doubt`


class Outcome(NamedTuple):
    """One row for a logistic regression."""

    features: Sequence[float]
    is_true: bool
    weight: float = 1


class Trial(NamedTuple):
    """A page, and what the classifier and the scout each made of it."""

    page: TrialPage
    evidence: Evidence
    scout_doubt: Doubt | None  # None if the page has too little text for the scout
    scout_script: str | None


def calibrate(model: Model, pages: Sequence[TrialPage]) -> Calibration:
    """`model` holds the trained networks, with the values of `UNFITTED`."""
    return fitted_to(trials_of(model, pages))


def trials_of(model: Model, pages: Sequence[TrialPage]) -> list[Trial]:
    """Run the classifier on every page, and the scout on those that have enough text for it."""
    scout = load_network(model.files["scout.onnx"], read_description(model.files))
    trials = []
    for page in pages:
        pyramid, lines, _ = model.analyser.segment(ArrayScan(page.pixels))
        evidence = model.analyser.weigh(pyramid, lines)[1]
        trial = Trial(page, evidence, None, None)
        if evidence.scores:
            windows = Windows.along([each.line for each in evidence.scores.predictions])
            if len(windows) >= FEWEST_SCOUTED:
                scouting = Scouting(scout, pyramid, windows)
                trial = Trial(page, evidence, scouting.doubt(), scouting.main_script())
        trials.append(trial)
    return trials


def fitted_to(trials: Sequence[Trial]) -> Calibration:
    """Return the calibration under which the trials' confidences match how often they are right."""
    scored = [
        (trial.page, trial.evidence.scores)
        for trial in trials
        if trial.evidence.scores and trial.page.script != NO_TEXT
    ]
    strange_doubt = _strange_doubt(scored)
    fitted = replace(
        UNFITTED,
        blank=_regression(_no_text_outcomes(trials, has_lines=False), UNFITTED.blank),
        picture=_regression(_no_text_outcomes(trials, has_lines=True), UNFITTED.picture),
        handwritten=_regression(_handwriting_outcomes(scored), UNFITTED.handwritten),
        page=_regression(_page_outcomes(scored), UNFITTED.page),
        han_middle=_han_middle(scored),
        strange_doubt=strange_doubt,
        scout_doubt=_trusted_doubt(trials, strange_doubt),
        scout_handwriting=_trusted_handwriting(trials),
    )
    # A line's features include its page's confidence, so lines are fitted last.
    return replace(fitted, line=_regression(_line_outcomes(scored, fitted), UNFITTED.line))


ScoredPages = Sequence[tuple[TrialPage, PageScores]]


def _no_text_outcomes(trials: Sequence[Trial], has_lines: bool) -> list[Outcome]:
    """Return the outcomes of the pages on which lines were found, or else of the others."""
    outcomes = []
    for page, evidence, *_ in trials:
        if (evidence.scores is not None) == has_lines:
            is_true = page.script == NO_TEXT
            weight = PICTURE_WEIGHT if is_true and has_lines else 1
            outcomes.append(Outcome(evidence.features, is_true, weight))
    return outcomes


def _handwriting_outcomes(scored: ScoredPages) -> list[Outcome]:
    """Count each page with its label and, a little, with the opposite, to cap the confidence."""
    outcomes = []
    for page, scores in scored:
        if page.handwritten is not None:
            features = handwriting.page_features(scores)
            outcomes.append(Outcome(features, page.handwritten, 1 - MISLEADING_SHARE))
            outcomes.append(Outcome(features, not page.handwritten, MISLEADING_SHARE))
    return outcomes


def _page_outcomes(scored: ScoredPages) -> list[Outcome]:
    outcomes = []
    for page, scores in scored:
        label, _ = Decoder(scores, UNFITTED).page()
        if label.features:
            is_right = family_of(label.script) in map(family_of, page.scripts())
            outcomes.append(Outcome(label.features, is_right))
    return outcomes


def _line_outcomes(scored: ScoredPages, calibration: Calibration) -> list[Outcome]:
    """Return each line's features, and whether its label was in the right family of scripts."""
    outcomes = []
    for page, scores in scored:
        middles = np.array([each.line.at(each.line.length / 2) for each in scores.predictions])
        labels = Decoder(scores, calibration).lines
        for label, script in zip(labels, page.scripts_at(middles), strict=True):
            if label.features:
                is_right = family_of(label.script) == family_of(script)
                outcomes.append(Outcome(label.features, is_right))
    return outcomes


def _han_middle(scored: ScoredPages) -> float:
    """Return the log-odds midway between the usual pages of the two forms of Han."""
    odds: dict[str, list[float]] = {form: [] for form in VARIANTS["Hani"]}
    for page, scores in scored:
        if page.script in odds and page.handwritten is False:
            odds[page.script].append(VariantOdds(scores, "Hani", True, han_middle=0).page)
    if not all(odds.values()):
        return 0
    return round(float(np.median(odds["Hans"]) + np.median(odds["Hant"])) / 2, 4)


def _strange_doubt(scored: ScoredPages) -> float:
    """Return the doubt that best parts known print from unknown print that got a known name."""
    known, unknown = [], []
    for page, scores in scored:
        decoder = Decoder(scores, UNFITTED)
        label, _ = decoder.page()
        if page.handwritten is False and label.features and label.script != UNKNOWN:
            doubt = decoder.doubt_beyond_relatives(family_of(label.script))
            if page.script == UNKNOWN:
                unknown.append(doubt)
            elif family_of(page.script) == family_of(label.script):
                known.append(doubt)
    if not (known and unknown):
        return UNFITTED.strange_doubt
    return round(float(np.quantile(known, 0.75) + np.quantile(unknown, 0.1)) / 2, 4)


def _trusted_doubt(trials: Sequence[Trial], strange_doubt: float) -> float:
    """Return the least doubt with which the scout errs on a page that the classifier gets right.

    It stays short of `strange_doubt`, near which a page would lose confidence for the scout's
    weakness and not for its own.
    """
    doubts = []
    for page, evidence, doubt, scout_script in trials:
        truths = {*map(family_of, page.scripts())}
        if doubt and evidence.scores and scout_script not in truths:
            label, _ = Decoder(evidence.scores, UNFITTED).page()
            if family_of(label.script) in truths:
                doubts.append(doubt.script)
    return round(min([*doubts, STRANGE_MARGIN * strange_doubt]), 4)


def _trusted_handwriting(trials: Sequence[Trial]) -> float:
    """Return the scout's log-odds of handwriting that nearly all handwritten pages exceed."""
    odds = [
        trial.scout_doubt.handwriting
        for trial in trials
        if trial.scout_doubt and trial.evidence.scores and trial.evidence.scores.handwritten > 0
    ]
    return round(float(np.quantile([0, *odds], SCOUT_SLIPS)), 4)


def _regression(outcomes: Sequence[Outcome], unfitted: Sequence[float]) -> list[float]:
    """Return the weights of a logistic regression, as many as are in `unfitted`."""
    # A row of zeros with each outcome moves no weight, and lets a model that is never right, or
    # never wrong, be fitted too.
    zeros = [0] * len(unfitted)
    rows = [*outcomes, Outcome(zeros, True), Outcome(zeros, False)]
    features, truths, weights = map(np.array, zip(*rows, strict=True))
    regression = LogisticRegression(C=3, fit_intercept=False, solver="newton-cholesky")
    return regression.fit(features, truths, weights).coef_[0].round(4).tolist()
