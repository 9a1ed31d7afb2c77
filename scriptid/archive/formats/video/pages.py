"""A clip's pages: one frame for each stretch in which the same text is on screen."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import av
import numpy as np

from scriptid.archive.decoding.raster import Raster
from scriptid.archive.formats import Frame
from scriptid.archive.formats.video.decoder import Decoder
from scriptid.archive.formats.video.timeline import SeekPoint
from scriptid.errors import UnreadablePage
from scriptid.models import load_model
from scriptid.records import Box, Region
from scriptid.scripts import NO_SCRIPT
from scriptid.storage.blobs import Blob
from scriptid.vision.captions import SEARCH_SHOWN, Sample, find_captions

SAMPLE_SECONDS = 0.19  # so five a second at the usual rates, which bounds the error of a time
SLIDE_SECONDS = 2 * SAMPLE_SECONDS  # a frame that stays longer is a slide
SLIDE_SAMPLED_SECONDS = SEARCH_SHOWN + 1  # by then a slide has been searched for text
# Railings, foliage and windows give short lines that the model is unsure of. A line of text has at
# least this confidence, and is at least this many times as long as it is thick.
LEAST_CONFIDENCE = 0.5
LEAST_ASPECT = 1.8

# Always the shipped model, so that a clip has the same pages whichever model labels them.
_shipped_model = cache(load_model)


class _Showing(NamedTuple):
    """A decoded frame, and the seconds between which it is on screen."""

    frame: av.VideoFrame
    start: float
    end: float


class Clip:
    """An open video. A page's position is its frame's time, and then any `SeekPoint`."""

    def __init__(self, blob: Blob) -> None:
        self._decoder = Decoder(blob)

    def frames(self) -> Iterator[Frame]:
        """Yield a page for each caption, or one if there is no text. Then raise on any damage."""
        decoder = self._decoder
        slide_times: dict[float, float] = {}
        # The whole clip is read first, since only then is it known whether its clock jumps.
        captions = list(find_captions(self._samples(slide_times), _text_lines))
        end = round(decoder.end, 3)
        damage = decoder.damage
        for caption in captions:
            time = slide_times.get(caption.shown, caption.shown)
            seek_point = decoder.seek_point_before(time) or ()
            until = end if caption.until is None else caption.until
            yield Frame(position=(time, *seek_point), span=(caption.time, until))
        if not captions:
            first_time = next((time for time, _ in decoder.frames()), None)
            if first_time is None:
                raise UnreadablePage(f"damaged or truncated video: {damage or 'it has no frames'}")
            yield Frame(position=(first_time,), span=(0, end))
        if damage:
            raise UnreadablePage(f"damaged or truncated video: {damage}")

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        time, *seek_point = position
        frame = self._decoder.frame_at(time, SeekPoint(*seek_point) if seek_point else None)
        return _Still(self._decoder.pixels(frame))

    def _samples(self, slide_times: dict[float, float]) -> Iterator[Sample]:
        """Yield what is on screen about five times a second, however seldom the frames come.

        A slide is sampled several times. For each sample after its first, this adds the sample's
        time to `slide_times`, with the time of the slide's own frame.
        """
        next_due = -math.inf
        for frame, start, end in self._showings():
            is_slide = end - start > SLIDE_SECONDS
            if start < next_due and not is_slide:
                continue
            pixels = self._decoder.pixels(frame)
            yield Sample(start, pixels)
            next_due = start + SAMPLE_SECONDS
            while is_slide and next_due < min(end, start + SLIDE_SAMPLED_SECONDS):
                slide_times[next_due] = start
                yield Sample(next_due, pixels)
                next_due += SAMPLE_SECONDS

    def _showings(self) -> Iterator[_Showing]:
        """Yield each frame with the times between which it is on screen."""
        frames = self._decoder.frames()
        first = next(frames, None)
        if first is None:
            return
        start, frame = first
        longest_stay = 0.0
        for next_start, next_frame in frames:
            longest_stay = max(longest_stay, next_start - start)
            yield _Showing(frame, start, next_start)
            start, frame = next_start, next_frame
        # Few files say how long their last slide stays, so it gets as long as any before it.
        yield _Showing(frame, start, max(self._decoder.end, start + longest_stay))


def detector_fingerprint() -> str:
    """Return the fingerprint of the line detector, on which a clip's pages depend."""
    return _shipped_model().segmenter


class _Still(Raster):
    """One decoded frame as a page."""

    medium = "video"

    def __init__(self, pixels: np.ndarray) -> None:
        height, width = pixels.shape
        super().__init__("video", lambda _scale: pixels, (width, height))


def _text_lines(pixels: np.ndarray) -> list[Box]:
    """Return the boxes of the lines in a frame that are surely text."""
    regions = _shipped_model().analyse(_Still(pixels)).regions
    return [region.box for region in regions if _is_text_line(region)]


def _is_text_line(region: Region) -> bool:
    thickness, length = sorted((region.width, region.height))
    return (
        region.level == "line"
        and region.script != NO_SCRIPT
        and region.confidence >= LEAST_CONFIDENCE
        and length >= LEAST_ASPECT * thickness
    )
