"""A clip's pages: one frame for each stretch in which the same text is on screen."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import av
import numpy as np

from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Frame
from scriptid.archive.formats.video.decoder import Decoder
from scriptid.archive.formats.video.timeline import Entry
from scriptid.errors import UnreadablePage
from scriptid.models import load_model
from scriptid.scripts import NO_SCRIPT
from scriptid.storage.blobs import Blob
from scriptid.vision.captions import SEARCH_SHOWN, Box, Sample, find_captions

SAMPLE_SECONDS = 0.19  # so five a second at the usual rates, which bounds the error of a time
HELD_SECONDS = 2 * SAMPLE_SECONDS  # a frame that stays longer is a slide
LOOKED_AT_SECONDS = SEARCH_SHOWN + 1  # of a slide, by when its text has been searched for
# Railings, foliage and windows give short lines that the model is unsure of.
LEAST_CONFIDENCE, LEAST_ASPECT = 0.5, 1.8
UNNAMED_DETECTOR = "3650b7a74fa0985d"

# Always the shipped model, so that a clip has the same pages whichever model labels them.
_model = cache(load_model)


class Clip:
    def __init__(self, blob: Blob) -> None:
        self._decoder = Decoder(blob)

    def frames(self) -> Iterator[Frame]:
        decoder = self._decoder
        frame_times: dict[float, float] = {}
        # Where the clock jumps, a time names no one frame, and that shows only at the end.
        captions = list(find_captions(self._samples(frame_times), _text_lines))
        end, damage = round(decoder.end, 3), decoder.damage
        for caption in captions:
            time = frame_times.get(caption.shown, caption.shown)
            position = time, *(decoder.entry_before(time) or ())
            until = end if caption.until is None else caption.until
            yield Frame(position=position, span=(caption.time, until))
        if not captions:
            if (first := next(decoder.frames(), None)) is None:
                raise UnreadablePage(f"damaged or truncated video: {damage or 'it has no frames'}")
            yield Frame(position=(first[0],), span=(0, end))
        if damage:
            raise UnreadablePage(f"damaged or truncated video: {damage}")

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        time, *entry = position
        frame = self._decoder.frame_at(time, Entry(*entry) if entry else None)
        return _Still(self._decoder.pixels(frame))

    def _samples(self, frame_times: dict[float, float]) -> Iterator[Sample]:
        """Yield what is on screen about five times a second, however seldom the frames come.

        A frame that stays is sampled again, and `frame_times` gives each such sample's frame.
        """
        due = -np.inf
        for time, until, frame in self._shown():
            is_held = until - time > HELD_SECONDS
            if time < due and not is_held:
                continue
            pixels = self._decoder.pixels(frame)
            yield Sample(time, pixels)
            due = time + SAMPLE_SECONDS
            while is_held and due < min(until, time + LOOKED_AT_SECONDS):
                frame_times[due] = time
                yield Sample(due, pixels)
                due += SAMPLE_SECONDS

    def _shown(self) -> Iterator[tuple[float, float, av.VideoFrame]]:
        """Yield each frame with the times between which it is on screen."""
        last: tuple[float, av.VideoFrame] | None = None
        longest_hold = 0.0
        for time, frame in self._decoder.frames():
            if last:
                longest_hold = max(longest_hold, time - last[0])
                yield last[0], time, last[1]
            last = time, frame
        if last:  # few files say how long their last slide stays
            yield last[0], max(self._decoder.end, last[0] + longest_hold), last[1]


def finder() -> str:
    """Name what finds a clip's pages. It is empty for the detector of 0.2.0, which had no name."""
    return "" if _model().segmenter == UNNAMED_DETECTOR else _model().segmenter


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
