"""The whole path for one page: find lines, stand them up, read them, and label everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Protocol

import numpy as np

from scriptid.records import Analysis, Scan
from scriptid.scripts import NO_TEXT
from scriptid.vision.classification.decoder import Calibration, Decoder
from scriptid.vision.classification.predictions import LinePrediction
from scriptid.vision.classification.scores import PageScores
from scriptid.vision.detection.segmentation import pack, unpack
from scriptid.vision.detection.segmenter import first_scale
from scriptid.vision.layout.regions import Word, build_regions
from scriptid.vision.layout.words import split_words
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid
from scriptid.vision.samples import open_sample, take_sample

# Part of every model's fingerprint. Raise it with any change to this package that changes results.
VERSION = 3

DECODE_SURPLUS = 1.2  # over the detector's first scale, as the classifier needs finer pixels
DISSENT = 2.0  # log-odds against the main script that earn a skimmed line a full pass
MOST_DOUBTFUL = 8  # lines; enough to prove a second script, and more is only poor print
MOST_MIXED = 30  # lines; the others keep the script that most of their skim shows
SPECK_HEIGHTS, SPECK_SHARE, SPECK_PROBABILITY = 3, 0.15, 0.7  # its most length, and its best class
LEAST_PRINT = 0.5  # of a line's frames that must look like text
HANDWRITING_BIAS = 1.0  # log-odds: a book hand is more even than rendered handwriting
PAGE_WEIGHT = 4.0  # log-odds by which a line must differ from its page to be told from it


class Segmenter(Protocol):
    def find_lines(self, page: Pyramid) -> list[Line]:
        """Return lines that run rightwards or downwards, whichever way up their letters are."""


class Classifier(Protocol):
    @property
    def classes(self) -> tuple[str, ...]:
        """The codes that predictions give probabilities for, `Zyyy` and `Zxxx` among them."""

    def rotation(self, page: Pyramid, lines: Sequence[Line]) -> int:
        """Return how far clockwise the page is turned, in degrees."""

    def read(
        self, page: Pyramid, lines: Sequence[Line], whole: bool, so_far: PageScores | None = None
    ) -> list[LinePrediction]:
        """Read each line: all of it if `whole`, or else as little as will do.

        `so_far` is given once the page's scripts are settled, which may save work.
        """


@dataclass(frozen=True)
class Analyser:
    segmenter: Segmenter
    classifier: Classifier
    calibration: Calibration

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
        # Lines that were all rejected are sampled too, as another model may accept them.
        read = [each.line for each in scores.predictions] if scores else lines
        sampled = take_sample(page, read) if sample else b""
        if scores is None:
            confidence = self.calibration["blank"][bool(lines)]
            return Analysis(
                rotation=0,
                script=NO_TEXT,
                confidence=confidence,
                scripts=(),
                regions=(),
                segmentation=segmentation,
                sample=sampled,
            )
        decoder = Decoder(scores, self.calibration)
        label, shares = decoder.page()
        numbers = range(len(scores.predictions))
        parts = [_words(page, scores, decoder, n) if words else [] for n in numbers]
        by_hand = _handwritten(scores.predictions)
        regions = build_regions(
            page, scores.predictions, decoder.lines, by_hand, parts, label.script
        )
        return Analysis(
            rotation=rotation,
            script=label.script,
            confidence=round(label.confidence, 4),
            scripts=shares,
            regions=regions,
            segmentation=segmentation,
            sample=sampled,
        )

    def screen(self, sample: bytes, expect: Sequence[str]) -> tuple[str, float]:
        """Return the main script of a page's sample, and its confidence."""
        page, lines = open_sample(sample) if sample else (None, [])
        if not (scores := page and self.weigh(page, lines, expect, rotation=0)[1]):
            return NO_TEXT, self.calibration["blank"][bool(lines)]
        label, _ = Decoder(scores, self.calibration).page()
        return label.script, round(label.confidence, 4)

    def segment(self, scan: Scan, known: bytes | None = None) -> tuple[Pyramid, list[Line], bytes]:
        """Return a page, its lines and their packed form, alike whether found now or `known`."""
        if known:
            scale, lines = unpack(known)
            return Pyramid(scan, scale), lines, known
        page = Pyramid(scan, DECODE_SURPLUS * first_scale(scan.width, scan.height))
        lines = self.segmenter.find_lines(page)
        packed = pack(page.scale, lines)
        return page, unpack(packed)[1], packed

    def weigh(
        self,
        page: Pyramid,
        lines: list[Line],
        expect: Sequence[str] = (),
        whole: bool = False,
        rotation: int | None = None,
    ) -> tuple[int, PageScores | None]:
        """Return the page's rotation and its scores, which are None if it has no text."""
        if not lines:
            return 0, None
        if rotation is None:
            rotation = self.classifier.rotation(page, lines)
        lines = [line.upright(rotation // 90) for line in lines]
        predictions = self.classifier.read(page, lines, whole)
        scores = PageScores(predictions, self.classifier.classes, expect)
        blank = _blankness(scores) / LEAST_PRINT * DISSENT
        # A skim shows which scripts are there. A line is read in full only to settle its own.
        dissent = scores.dissent(scores.present[0]) + blank
        scores = self._finish(page, scores, _most(dissent, MOST_DOUBTFUL), None)
        if len(present := scores.present) > 1:
            # Lines that mix scripts come first, then those whose skim may have hit a guest word.
            odds = scores.discord(present) + np.minimum(scores.dissent(present[0]), 1.5 * DISSENT)
            odds *= [not prediction.whole for prediction in scores.predictions]
            scores = self._finish(page, scores, _most(odds, MOST_MIXED), scores)
        predictions = [*compress(scores.predictions, _blankness(scores) < 1 - LEAST_PRINT)]
        if all(_is_speck(prediction, page) for prediction in predictions):
            return rotation, None
        return rotation, scores.of(predictions)

    def _finish(
        self, page: Pyramid, scores: PageScores, which: Sequence[int], so_far: PageScores | None
    ) -> PageScores:
        """Return the scores, with the lines numbered in `which` read in full."""
        predictions = [*scores.predictions]
        if numbers := [n for n in which if not predictions[n].whole]:
            fresh = self.classifier.read(page, [predictions[n].line for n in numbers], True, so_far)
            for number, prediction in zip(numbers, fresh, strict=True):
                predictions[number] = prediction
        return scores.of(predictions)


def _blankness(scores: PageScores) -> np.ndarray:
    blank = scores.probabilities[:, scores.classes.index(NO_TEXT)]
    return scores.lines.sum(blank) / scores.lines.counts


def _handwritten(predictions: Sequence[LinePrediction]) -> list[bool]:
    odds = np.array([each.handwritten for each in predictions]) + HANDWRITING_BIAS
    page = np.average(odds, weights=[each.line.length for each in predictions])
    return (odds + PAGE_WEIGHT * np.clip(page, -1, 1) > 0).tolist()


def _most(odds: np.ndarray, count: int) -> list[int]:
    return [n for n in np.argsort(-odds)[:count].tolist() if odds[n] > DISSENT]


def _is_speck(prediction: LinePrediction, page: Pyramid) -> bool:
    """Say whether a line is a scrap that would not be taken for text on a page with no other."""
    line = prediction.line
    is_scrap = line.length < SPECK_HEIGHTS * line.height and line.length < SPECK_SHARE * min(
        page.size
    )
    return is_scrap and prediction.probabilities.mean(axis=0).max() < SPECK_PROBABILITY


def _words(page: Pyramid, scores: PageScores, decoder: Decoder, number: int) -> list[Word]:
    prediction = scores.predictions[number]
    changes = np.flatnonzero(np.diff(decoder.path[scores.lines.of(number)]))
    seams = (prediction.places[changes] + prediction.places[changes + 1]) / 2
    spans = split_words(page, prediction.line, seams.tolist())
    parts = (prediction.line.part(*span) for span in spans)
    return [*zip(parts, decoder.words(number, spans), strict=True)]
