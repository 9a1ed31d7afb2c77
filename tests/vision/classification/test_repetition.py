import cv2
import numpy as np

from scriptid.models import load_model
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.classification.handwriting import MIDDLE_REPETITION
from scriptid.vision.classification.repetition import repetition
from tests.vision.test_pages import pixels


def measured(gray):
    return repetition(*load_model().analyser.segment(ArrayScan(gray))[:2])


def test_type_repeats_its_letters_until_each_is_bent_in_its_own_way():
    page, rng = pixels("latin"), np.random.default_rng(0)
    y, x = (
        axis + cv2.resize(rng.normal(0, 1.5, (120, 120)), page.shape[::-1]).astype("f4")
        for axis in np.indices(page.shape, "f4")
    )
    assert measured(cv2.remap(page, x, y, cv2.INTER_LINEAR)) < MIDDLE_REPETITION < measured(page)
    assert measured(pixels("word")) is None
