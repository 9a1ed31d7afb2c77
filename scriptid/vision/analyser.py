"""The whole path for one page: find lines, stand them up, read them, and label everything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from scriptid.records import Analysis, Scan
from scriptid.scripts import NO_TEXT
from scriptid.vision import ink
from scriptid.vision.calibration import Calibration, probability
from scriptid.vision.classification.decoder import Decoder
from scriptid.vision.classification.handwriting import handwritten_lines
from scriptid.vision.classification.lessons import Teaching
from scriptid.vision.classification.no_text import FoundLines, blank_features
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.classification.windows import evenly_spaced
from scriptid.vision.detection.scales import first_scale
from scriptid.vision.detection.segmentation import pack, unpack
from scriptid.vision.layout.regions import LabelledLine, LabelledWord, build_regions
from scriptid.vision.layout.words import split_words
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.samples import SampleLabel, open_sample, take_sample
from scriptid.vision.spans import weighted_quantile

# Part of every model's fingerprint. Raise it with any change to this package that changes results.
VERSION = 11

DECODE_SURPLUS = 1.2  # over the detector's first scale, as the classifier needs finer pixels
LEGIBLE_HEIGHT = 17  # pixels; a page whose lines were decoded smaller is decoded again
# So many windows of a sample are enough, if they give this confidence and this lead over a variant.
FIRST_WINDOWS, CLEAR_CONFIDENCE, CLEAR_LEAD = 4, 0.95, 2


class Segmenter(Protocol):
    def find_lines(self, page: Pyramid) -> list[Line]:
        """Return lines that run rightwards or downwards, whichever way up their letters are."""


class Classifier(Protocol):
    @property
    def classes(self) -> tuple[str, ...]:
        """The codes that predictions give probabilities for, `Zyyy` and `Zxxx` among them."""

    def rotation(self, page: Pyramid, lines: Sequence[Line]) -> int:
        """Return how far clockwise the page is turned, in degrees."""

    def read(self, page: Pyramid, lines: Sequence[Line], whole: bool) -> list[LinePrediction]:
        """Read the lines of a page: all of each if `whole`, or else as much as will do."""


class Evidence(NamedTuple):
    """What the classifier makes of a page's lines."""

    scores: PageScores | None  # of those that are text. None if there are no lines
    no_text: float  # the probability that the page has no text after all
    features: Sequence[float]  # what that was made from, for fitting its weights


@dataclass(frozen=True)
class Analyser:
    segmenter: Segmenter
    classifier: Classifier
    calibration: Calibration
    teaching: Teaching | None = None  # what `scriptid train` added

    def analyse(
        self,
        scan: Scan,
        expect: Sequence[str],
        words: bool,
        segmentation: bytes | None,
        sample: bool,
    ) -> Analysis:
        """Label a page. `Model.analyse` explains the arguments."""
        page, lines, segmentation = self.segment(scan, segmentation)
        rotation, (scores, no_text, _) = self.weigh(page, lines, expect, words)
        if scores is None or no_text > 0.5:
            analysis = Analysis(0, NO_TEXT, round(no_text, 4), scripts=(), regions=())
        else:
            analysis = self._label(page, rotation, scores, words)
            analysis = replace(analysis, confidence=round(analysis.confidence * (1 - no_text), 4))
            lines = [prediction.line for prediction in scores.predictions]
        # The sample of a page without text has its rejected lines, which another model may accept.
        sampled = take_sample(page, lines) if sample else b""
        return replace(analysis, segmentation=segmentation, sample=sampled)

    def screen(self, sample: bytes, expect: Sequence[str]) -> SampleLabel:
        """Label a page's sample, from a few of its windows if those leave no doubt."""
        if not sample:  # another detector may find lines, and only the scan can tell
            return SampleLabel(NO_TEXT, confidence=0.5)
        page, lines = open_sample(sample)
        for count in sorted({min(FIRST_WINDOWS, len(lines)), len(lines)}):
            some = [lines[number] for number in evenly_spaced(len(lines), count)]
            predictions = self.classifier.read(page, some, whole=True)
            scores, no_text, _ = self._evidence(page, predictions, self.classifier.classes, expect)
            if scores is None or no_text > 0.5:
                label = SampleLabel(NO_TEXT, no_text)
                continue
            decoder = Decoder(scores, self.calibration)
            main, _ = decoder.page()
            label = SampleLabel(main.script, main.confidence, decoder.variant_lead(main.script))
            if label.confidence >= CLEAR_CONFIDENCE and label.variant_lead >= CLEAR_LEAD:
                break
        if self.teaching:
            label = label._replace(advice=self.teaching.advice_for(page, lines))
        return label

    def segment(self, scan: Scan, known: bytes | None = None) -> tuple[Pyramid, list[Line], bytes]:
        """Return a page, its lines and their packed form, alike whether found now or `known`."""
        if known:
            scale, lines = unpack(known)
            return Pyramid(scan, scale), lines, known
        page = Pyramid(scan, DECODE_SURPLUS * first_scale(scan.width, scan.height))
        lines = self.segmenter.find_lines(page)
        if page.medium == "ink":
            lines = ink.lines_of(_strokes(page), lines)
        packed = pack(page.scale, lines)
        return page, unpack(packed)[1], packed

    def weigh(
        self, page: Pyramid, lines: list[Line], expect: Sequence[str] = (), whole: bool = False
    ) -> tuple[int, Evidence]:
        """Return the page's rotation, and what its lines show once they stand upright."""
        if not lines:
            features = blank_features(page)
            return 0, Evidence(None, probability(features, self.calibration.blank), features)
        heights = [line.height for line in lines]
        smaller_height = weighted_quantile(heights, [line.length for line in lines], 0.3)
        page.need(LEGIBLE_HEIGHT / smaller_height)
        taught = self.teaching and self.teaching.classifier_for(page, lines)
        classifier = taught or self.classifier
        rotation = classifier.rotation(page, lines) if page.medium == "scan" else 0
        lines = [line.upright(rotation // 90) for line in lines]
        predictions = classifier.read(page, lines, whole)
        return rotation, self._evidence(page, predictions, classifier.classes, expect)

    def _evidence(
        self,
        page: Pyramid,
        predictions: list[LinePrediction],
        classes: tuple[str, ...],
        expect: Sequence[str],
    ) -> Evidence:
        """Gather the lines' predictions into scores, and the probability that none is text."""
        if page.medium == "ink":  # where every stroke is writing
            expect = expect or ink.likely_scripts(_strokes(page))
            return Evidence(PageScores(predictions, classes, expect), no_text=0, features=())
        found = FoundLines(predictions, classes)
        features = found.picture_features(page)
        no_text = probability(features, self.calibration.picture)
        return Evidence(PageScores(found.text(), classes, expect), no_text, features)

    def _label(self, page: Pyramid, rotation: int, scores: PageScores, words: bool) -> Analysis:
        """Turn a page's scores into its answer: the scripts, the handwriting and the regions."""
        decoder = Decoder(scores, self.calibration)
        main, shares = decoder.page()
        is_handwritten, hand_confidence = handwritten_lines(scores, self.calibration.handwritten)
        if page.medium == "ink":
            is_handwritten = [True] * len(is_handwritten)
            hand_confidence = 1.0
        lines = [
            LabelledLine(
                shape=prediction.line,
                label=decoder.lines[number],
                is_handwritten=is_handwritten[number],
                is_column=prediction.column,
                words=_words(page, scores, decoder, number) if words else (),
            )
            for number, prediction in enumerate(scores.predictions)
        ]
        return Analysis(
            rotation=rotation,
            script=main.script,
            confidence=main.confidence,
            scripts=shares,
            regions=build_regions(page, lines, main.script),
            handwritten_confidence=round(hand_confidence, 4),
        )


def _strokes(page: Pyramid) -> list[np.ndarray]:
    """Return the pen's strokes, if the page was drawn from a file of them."""
    return getattr(page.scan, "strokes", [])


def _words(page: Pyramid, scores: PageScores, decoder: Decoder, line: int) -> list[LabelledWord]:
    """Split one line at its spaces and where its script changes, and label the parts."""
    prediction = scores.predictions[line]
    changes = np.flatnonzero(np.diff(decoder.path[scores.lines.of(line)]))
    seams = (prediction.places[changes] + prediction.places[changes + 1]) / 2
    stretches = split_words(page, prediction.line, seams.tolist())
    shapes = (prediction.line.part(*stretch) for stretch in stretches)
    return [*map(LabelledWord, shapes, decoder.words(line, stretches))]
