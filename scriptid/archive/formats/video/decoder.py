"""Decodes a video with PyAV, which gets its bytes and no way to open anything else."""

from collections.abc import Iterator
from typing import NoReturn

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from scriptid import limits
from scriptid.errors import UnreadablePage
from scriptid.storage.blobs import Blob
from scriptid.storage.waiting import progressed

LONGEST_SECONDS = 12 * 3600
FRAME_PIXELS = 8192 * 4320
# FFmpeg also knows playlists and scripts, which name other files and addresses.
DEMUXERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo"
BUFFER = 1024**2
SMOOTH_RATE = 20  # frames a second, from which those that no other depends on can be left out
NEAR_SECONDS = 5  # a frame that is this close ahead is reached by decoding on, not by seeking
MISSING_SECONDS = 1.0  # by which a whole video may fall short of its stated length


class Decoder:
    def __init__(self, blob: Blob) -> None:
        self._blob, self._reformatter = blob, VideoReformatter()
        self._rewind()
        stream, codec = self._stream, self._stream.codec_context
        limits.check(codec.width * codec.height, FRAME_PIXELS, "pixels in a frame")
        limits.check(round(self._stated_seconds()), LONGEST_SECONDS, "seconds of video")
        aspect = min(max(stream.sample_aspect_ratio or 1, 0.25), 4)
        self._size = round(codec.width * aspect), codec.height
        self.frame_seconds = 1 / float(stream.guessed_rate or 25)
        self.damage: str | None = None

    def _rewind(self) -> None:
        self._container = av.open(
            self._blob.stream(BUFFER),
            "r",
            container_options={"format_whitelist": DEMUXERS, "protocol_whitelist": "none"},
            options={"max_pixels": str(FRAME_PIXELS)},
            metadata_errors="replace",
            io_open=_refuse,
        )
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or not stream.codec_context:
            raise UnreadablePage("the file has no video that can be decoded")
        stream.codec_context.thread_count = 1
        if (stream.average_rate or 0) >= SMOOTH_RATE:
            stream.codec_context.skip_frame = "NONREF"
        self._stream, self._frames, self._reached = stream, self._decode(), -np.inf
        self.end = 0.0  # seconds of video that have been read

    def frames(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield frames from the start, with their times. Afterwards `damage` says what was lost."""
        self._rewind()
        yield from self._frames

    def frame_at(self, time: float) -> av.VideoFrame:
        """Return the frame that `frames` gave this time."""
        # Containers without an index seek only roughly, and may land past the frame.
        for lead in (0, NEAR_SECONDS, 12 * NEAR_SECONDS, np.inf):
            if lead > time:
                self._rewind()
            elif lead or not self._reached < time < self._reached + NEAR_SECONDS:
                self._seek(time - lead)
            found = next((pair for pair in self._frames if pair[0] >= time), None)
            if found and (found[0] == time or lead > time):
                return found[1]
        raise UnreadablePage(f"damaged video: the frame at {time:.1f} seconds cannot be decoded")

    def pixels(self, frame: av.VideoFrame, format: str = "gray") -> np.ndarray:
        """Return a frame as a player shows it: with square pixels, and turned as the file says."""
        width, height = self._size
        shown = self._reformatter.reformat(frame, width, height, format, threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(shown, round(frame.rotation / 90)))

    def _seek(self, time: float) -> None:
        try:
            self._container.seek(round((time + self._start()) * av.time_base))
            self._frames = self._decode()
        except av.FFmpegError:
            self._rewind()

    def _decode(self) -> Iterator[tuple[float, av.VideoFrame]]:
        has_keyframe, self._reached = False, -np.inf
        for packet in self._packets():
            try:
                frames = self._stream.decode(packet)
            except av.FFmpegError as error:
                self.damage = f"a frame near {self.end:.1f} seconds is damaged: {error.strerror}"
                continue
            for frame in frames:
                stamp = frame.best_effort_timestamp
                time = round(self._seconds(stamp), 3) if stamp is not None else self._reached
                has_keyframe |= frame.key_frame or frame.pict_type == av.video.frame.PictureType.I
                if has_keyframe and time > self._reached:
                    limits.check(round(time), LONGEST_SECONDS, "seconds of video")
                    progressed()
                    self._reached = time
                    yield time, frame

    def _packets(self) -> Iterator[av.Packet | None]:
        """Yield the video's packets, and then None, which empties the decoder."""
        longest = 0.0  # the sound may go on after the picture
        try:
            for packet in self._container.demux():
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is not None and packet.time_base:
                    end = float((stamp + (packet.duration or 0)) * packet.time_base) - self._start()
                    longest = max(longest, end)
                    if packet.stream is self._stream:
                        self.end = max(self.end, end)
                if packet.stream is self._stream and packet.size:
                    yield packet
        except av.FFmpegError as error:
            self.damage = f"it cannot be read past {self.end:.1f} seconds: {error.strerror}"
        if longest < (stated := self._stated_seconds()) - MISSING_SECONDS - self._start():
            self.damage = f"it ends after {self.end:.1f} of its {stated:.1f} seconds"
        yield None

    def _seconds(self, stamp: int) -> float:
        return float(stamp * (self._stream.time_base or 0)) - self._start()

    def _start(self) -> float:
        return (self._container.start_time or 0) / av.time_base

    def _stated_seconds(self) -> float:
        stream = self._stream
        if self._container.format.name == "avi":  # FFmpeg shortens its length to fit a cut file
            return float(stream.frames * (stream.time_base or 0))
        return (self._container.duration or 0) / av.time_base


def _refuse(url: str, flags: int, options: dict[str, str]) -> NoReturn:
    raise UnreadablePage("the video refers to another file, which is not read")
