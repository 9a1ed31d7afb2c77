"""Predictions that are made up, so that the right answer is known."""

import numpy as np

from scriptid.models import model_files
from scriptid.models.description import read_description
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.lines import Line

ABOUT = read_description(model_files())
CLASSES = tuple(ABOUT["classes"])


def prediction(*frames):
    """Each frame is a code that is nearly certain, or a dictionary of probabilities."""
    probabilities = np.full((len(frames), len(CLASSES)), 4e-4, np.float32)
    for row, frame in zip(probabilities, frames, strict=True):
        for code, probability in ({frame: 1} if isinstance(frame, str) else frame).items():
            row[CLASSES.index(code)] = probability
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    line = Line(np.array([[0, 0], [16.0 * len(frames), 0]]), 28)
    places = np.arange(len(frames)) * 16 + 8
    return LinePrediction(
        line=line,
        places=places,
        probabilities=probabilities,
        handwritten=-5,
        column=False,
    )
