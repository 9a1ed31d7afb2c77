"""How far the scout is trusted, given made-up trials."""

import numpy as np
import pytest

from scriptid.training.examples.trial_pages import TrialPage
from scriptid.training.networks.calibration import STRANGE_MARGIN, UNFITTED, Trial, fitted_to
from scriptid.vision.analyser import Evidence
from scriptid.vision.classification.cascade import Doubt
from scriptid.vision.classification.scores import PageScores
from tests.vision.classification.made_up import CLASSES, prediction


def greek_page(classifier, scout, doubt):
    """Return the trial of a Greek page, given the script that each network takes it for."""
    page = TrialPage(np.zeros((40, 320), np.uint8), "Grek", handwritten=False)
    scores = PageScores([prediction(*[classifier] * 20)] * 3, CLASSES, ())
    evidence = Evidence(scores, no_text=0, features=[1] * len(UNFITTED.picture))
    return Trial(page, evidence, Doubt(script=doubt, handwriting=-5), scout)


def test_the_scout_is_trusted_up_to_the_first_error_that_the_classifier_mends():
    trials = [
        greek_page(classifier="Cyrl", scout="Cyrl", doubt=0.1),
        greek_page(classifier="Grek", scout="Grek", doubt=0.2),
        greek_page(classifier="Grek", scout="Cyrl", doubt=0.3),
        greek_page(classifier="Grek", scout="Latn", doubt=0.4),
    ]
    assert fitted_to(trials).scout_doubt == 0.3


def test_a_scout_that_never_errs_is_not_trusted_with_a_page_that_would_seem_strange():
    fitted = fitted_to([greek_page(classifier="Grek", scout="Grek", doubt=0.9)])
    assert fitted.scout_doubt == pytest.approx(STRANGE_MARGIN * fitted.strange_doubt)
