"""What a classifier reports: the probability of each script, frame by frame along each line."""

from dataclasses import dataclass

import numpy as np

from scriptid.vision.lines import Line


@dataclass(frozen=True, eq=False, kw_only=True)
class LinePrediction:
    """One line, turned so that its letters stand up, with the frames of it that were read."""

    line: Line
    places: np.ndarray  # of each frame's middle, along the line
    probabilities: np.ndarray  # frames by the classifier's classes
    handwritten: float  # log-odds
    column: bool  # Chinese or Mongolian, written downwards
