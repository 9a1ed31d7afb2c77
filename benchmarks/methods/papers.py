"""Each method on its paper's own scripts, in seen fonts, judged by the paper's own unit."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import scriptid
from scriptid.models import load_model
from scriptid.training.labels import read_labels, scans_of

# The scripts of several papers
INDIC = "Deva Beng Guru Gujr Orya Taml Knda Mlym Aran Latn"
TAN = "Hant Grek Mlym Latn Cyrl Arab"
HOCHBERG = "Arab Armn Mymr Hant Cyrl Deva Ethi Grek Hebr Jpan Kore Latn Thai"


@dataclass(frozen=True)
class Paper:
    """How a paper measured its method."""

    scripts: str  # codes, with spaces between them
    reported: float  # the share that it got right
    unit: str  # what it judged: a line, a block or a page
    handwritten: bool = False


PAPERS = {
    "dct-pca-knn": Paper(f"{INDIC} Telu", 0.95, "line"),
    "gabor": Paper(TAN, 0.967, "block"),
    "log-gabor": Paper(INDIC, 0.971, "block"),
    "glcm": Paper(f"{TAN} Kore", 0.771, "block"),
    "wavelet-gmm": Paper("Latn Hant Jpan Grek Cyrl Hebr Deva Arab", 0.99, "block"),
    "profile": Paper("Latn Deva Telu Mlym", 0.85, "line"),
    "templates": Paper(HOCHBERG, 0.96, "page"),
    "structural": Paper("Latn Hant Arab Deva Beng", 0.973, "line"),
    "components": Paper("Arab Hant Cyrl Deva Jpan Latn", 0.88, "page", handwritten=True),
    "components in print": Paper("Arab Hant Cyrl Deva Jpan Latn", 0.88, "page"),
}
WHOLE_LINE = 10  # heights; the papers' samples are full lines, not the ends of paragraphs


def reproduce(method: str, taught: Path, trial: Path, folder: Path) -> float:
    """Train a method into `folder`, and return its share right in its paper's unit."""
    scriptid.train(taught, folder, method=method.split()[0])
    if PAPERS[method].unit == "page":
        return scriptid.evaluate(trial, model=folder).overall.accuracy
    # The method's own answers, before a page's lines are weighed together
    analyser = load_model(str(folder)).analyser
    rows = read_labels(str(trial))
    scripts = sorted({row.script for row in rows})
    right = []
    for (row,), scan in scans_of(rows):
        page, lines, _ = analyser.segment(scan)
        if lines := [line for line in lines if line.length > WHOLE_LINE * line.height]:
            answers = analyser.classifier.probabilities(page, lines).argmax(axis=1)
            right += (answers == scripts.index(row.script)).tolist()
    return fmean(right)
