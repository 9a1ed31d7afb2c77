"""A clip's pages: one frame for each stretch in which the same text is on screen."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Frame
from scriptid.archive.formats.video.decoder import Decoder
from scriptid.errors import UnreadablePage
from scriptid.models import load_model
from scriptid.scripts import NO_SCRIPT
from scriptid.storage.blobs import Blob
from scriptid.vision.captions import Box, Sample, find_captions

SAMPLE_SECONDS = 0.19  # so five a second at the usual rates, which bounds the error of a time
# Railings, foliage and windows give short lines that the model is unsure of.
LEAST_CONFIDENCE, LEAST_ASPECT = 0.5, 1.8

# Always the shipped model, so that a clip has the same pages whichever model labels them.
_model = cache(load_model)


class Clip:
    def __init__(self, blob: Blob) -> None:
        self._decoder = Decoder(blob)

    def frames(self) -> Iterator[Frame]:
        decoder, has_text = self._decoder, False
        for caption in find_captions(self._samples(), _text_lines):
            has_text = True
            until = round(decoder.end, 3) if caption.until is None else caption.until
            yield Frame(position=(caption.shown,), span=(caption.time, until))
        if not has_text:
            end, damage = round(decoder.end, 3), decoder.damage
            if (first := next(decoder.frames(), None)) is None:
                raise UnreadablePage(f"damaged or truncated video: {damage or 'it has no frames'}")
            yield Frame(position=(first[0],), span=(0, end))
        if decoder.damage:
            raise UnreadablePage(f"damaged or truncated video: {decoder.damage}")

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        return _Still(self._decoder.pixels(self._decoder.frame_at(position[0])))

    def _samples(self) -> Iterator[Sample]:
        due = -np.inf
        for time, frame in self._decoder.frames():
            if time >= due:
                due = time + SAMPLE_SECONDS
                yield Sample(time, self._decoder.pixels(frame))


class _Still(Raster):
    medium = "video"

    def __init__(self, pixels: np.ndarray) -> None:
        super().__init__("video", lambda _: pixels, (pixels.shape[1], pixels.shape[0]))


def _text_lines(pixels: np.ndarray) -> list[Box]:
    return [
        region.box
        for region in _model().analyse(_Still(pixels)).regions
        if region.level == "line"
        and region.script != NO_SCRIPT
        and region.confidence >= LEAST_CONFIDENCE
        and max(region.box[2:]) >= LEAST_ASPECT * min(region.box[2:])
    ]
