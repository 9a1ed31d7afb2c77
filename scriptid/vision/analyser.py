"""The whole path for one page: find lines, stand them up, read them, and label everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from scriptid.records import Analysis, Scan
from scriptid.scripts import NO_TEXT, UNKNOWN
from scriptid.vision import ink
from scriptid.vision.classification.decoder import Calibration, Decoder
from scriptid.vision.classification.handwriting import by_hand
from scriptid.vision.classification.lessons import Teaching
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.rejection import text_only
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.classification.windows import spread
from scriptid.vision.detection.segmentation import pack, unpack
from scriptid.vision.detection.segmenter import first_scale
from scriptid.vision.layout.regions import Word, build_regions
from scriptid.vision.layout.words import split_words
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.samples import SampleLabel, open_sample, take_sample
from scriptid.vision.spans import weighted_quantile

# Part of every model's fingerprint. Raise it with any change to this package that changes results.
VERSION = 6

DECODE_SURPLUS = 1.2  # over the detector's first scale, as the classifier needs finer pixels
LEGIBLE_HEIGHT = 17  # pixels; a page whose lines were decoded smaller is decoded again
GLANCE, CLEAR, CLEAR_LEAD = 4, 0.95, 2  # windows of a sample, and what they must show to suffice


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
        page, lines, segmentation = self.segment(scan, segmentation)
        rotation, scores = self.weigh(page, lines, expect, words)
        if scores is None:
            return Analysis(
                rotation=0,
                script=NO_TEXT,
                confidence=self.calibration["blank"][bool(lines)],
                scripts=(),
                regions=(),
                segmentation=segmentation,
                # Another model may accept the lines that this one rejected.
                sample=take_sample(page, lines) if sample else b"",
            )
        decoder, predictions = Decoder(scores, self.calibration), scores.predictions
        label, shares = decoder.page()
        handwritten, confidence = by_hand(page, scores, self.calibration["handwritten"])
        if page.medium == "ink":
            handwritten, confidence = [True] * len(predictions), 1.0
        parts = [_words(page, scores, decoder, n) if words else [] for n in range(len(predictions))]
        return Analysis(
            rotation=rotation,
            script=label.script,
            confidence=round(label.confidence, 4),
            scripts=shares,
            regions=build_regions(
                page, predictions, decoder.lines, handwritten, parts, label.script
            ),
            segmentation=segmentation,
            handwritten_confidence=round(confidence, 4),
            sample=take_sample(page, [each.line for each in predictions]) if sample else b"",
        )

    def screen(self, sample: bytes, expect: Sequence[str]) -> SampleLabel:
        """Label a page's sample, from a few of its windows if those leave no doubt."""
        label = SampleLabel(NO_TEXT, self.calibration["blank"][bool(sample)])
        if not sample:
            return label
        page, lines = open_sample(sample)
        if self.teaching and self.teaching.classifier_for(page, lines):
            return SampleLabel(UNKNOWN, confidence=0, variant_lead=0)  # only the scan can tell
        for count in sorted({min(GLANCE, len(lines)), len(lines)}):
            if scores := _scores(self.classifier, page, spread(lines, count), expect, True):
                main, _ = (decoder := Decoder(scores, self.calibration)).page()
                label = SampleLabel(main.script, main.confidence, decoder.variant_lead(main.script))
                if label.confidence >= CLEAR and label.variant_lead >= CLEAR_LEAD:
                    break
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
    ) -> tuple[int, PageScores | None]:
        """Return the page's rotation and its scores, which are None if it has no text."""
        if not lines:
            return 0, None
        heights, lengths = zip(*((line.height, line.length) for line in lines), strict=True)
        page.need(LEGIBLE_HEIGHT / weighted_quantile(heights, lengths, 0.3))
        taught = self.teaching and self.teaching.classifier_for(page, lines)
        classifier = taught or self.classifier
        rotation = classifier.rotation(page, lines) if page.medium == "scan" else 0
        lines = [line.upright(rotation // 90) for line in lines]
        return rotation, _scores(classifier, page, lines, expect, whole)


def _scores(
    classifier: Classifier, page: Pyramid, lines: list[Line], expect: Sequence[str], whole: bool
) -> PageScores | None:
    predictions = classifier.read(page, lines, whole)
    if page.medium == "ink":  # where every stroke is writing
        expect = expect or ink.likely_scripts(_strokes(page))
    else:
        predictions = text_only(predictions, classifier.classes, page.size)
    return PageScores(predictions, classifier.classes, expect) if predictions else None


def _strokes(page: Pyramid) -> list[np.ndarray]:
    return getattr(page.scan, "strokes", [])


def _words(page: Pyramid, scores: PageScores, decoder: Decoder, number: int) -> list[Word]:
    prediction = scores.predictions[number]
    changes = np.flatnonzero(np.diff(decoder.path[scores.lines.of(number)]))
    seams = (prediction.places[changes] + prediction.places[changes + 1]) / 2
    spans = split_words(page, prediction.line, seams.tolist())
    parts = (prediction.line.part(*span) for span in spans)
    return [*zip(parts, decoder.words(number, spans), strict=True)]
