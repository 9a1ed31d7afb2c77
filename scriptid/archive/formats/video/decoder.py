"""Decodes a video with PyAV, which gets its bytes and no way to open anything else."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import NoReturn

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from scriptid import limits
from scriptid.archive.formats.video.display import deinterlaced, oriented
from scriptid.archive.formats.video.timeline import Entry, Timeline, seconds_of, with_brevity
from scriptid.errors import NoPages, UnreadablePage
from scriptid.storage.blobs import Blob
from scriptid.storage.waiting import progressed

LONGEST_SECONDS = 12 * 3600
FRAME_PIXELS = 8192 * 4320
# FFmpeg also knows playlists and scripts, which name other files and addresses.
DEMUXERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo"
BUFFER = 1024**2
JOINABLE = {"mpeg", "mpegts"}  # the containers whose clock may jump
NEAR_SECONDS = 5  # a frame that is this close ahead is reached by decoding on, not by seeking
MISSING_SECONDS = 1.0  # by which a whole video may fall short of its stated length


class Decoder:
    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._reformatter = VideoReformatter()
        self._entries: list[tuple[float, Entry]] = []  # the keyframes so far, by time
        self._has_jumped = False
        self._rewind()
        stream, codec = self._stream, self._stream.codec_context
        seconds = self._stated_seconds()
        if self._is_joinable and seconds > LONGEST_SECONDS:  # a guess from its first and last times
            deque(self._packets(Timeline()), maxlen=0)
            seconds = self.end
            self._rewind()
        limits.check(round(seconds), LONGEST_SECONDS, "seconds of video")
        aspect = min(max(stream.sample_aspect_ratio or 1, 0.25), 4)
        self._size = round(codec.width * aspect), codec.height
        self.damage: str | None = None

    def _rewind(self) -> None:
        self._container = self._open(max_pixels=str(FRAME_PIXELS))
        self._stream = stream = _video_of(self._container)
        if not stream.codec_context.width:  # FFmpeg forgets a size that is past its limit
            with self._open(skip_frame="all") as unlimited:
                codec = _video_of(unlimited).codec_context
                limits.check(codec.width * codec.height, FRAME_PIXELS, "pixels in a frame")
        codec = stream.codec_context
        limits.check(codec.width * codec.height, FRAME_PIXELS, "pixels in a frame")
        codec.thread_count = 1
        self._is_joinable = self._container.format.name in JOINABLE
        self._frames = self._decode(Timeline())
        self._reached = -np.inf
        self.end = 0.0  # seconds of video that have been read

    def _open(self, **options: str) -> av.container.InputContainer:
        return av.open(
            self._blob.stream(BUFFER),
            "r",
            container_options={"format_whitelist": DEMUXERS, "protocol_whitelist": "none"},
            options=options,
            metadata_errors="replace",
            io_open=_refuse,
        )

    def frames(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield frames from the start, with their times. Afterwards `damage` says what was lost."""
        self._rewind()
        self._entries = []
        yield from self._frames

    def entry_before(self, time: float) -> Entry | None:
        """Say where to begin decoding for a frame that `frames` gave, if the clock has jumped."""
        if not self._has_jumped:
            return None
        # The keyframe before the last, since a frame may depend on the group before its own.
        position = bisect_right(self._entries, time, key=lambda entry: entry[0]) - 2
        return self._entries[position][1] if position >= 0 else Entry(0, 0.0)

    def frame_at(self, time: float, entry: Entry | None = None) -> av.VideoFrame:
        """Return the frame that `frames` gave this time."""
        # Containers without an index seek only roughly, and may land past the frame.
        for lead in (0, NEAR_SECONDS, 12 * NEAR_SECONDS, np.inf):
            if lead > time or (entry and lead):
                self._rewind()
            elif lead or not self._reached < time < self._reached + NEAR_SECONDS:
                self._seek(time - lead, entry)
            found = next((pair for pair in self._frames if pair[0] >= time), None)
            if found and (found[0] == time or lead > time):
                return found[1]
        raise UnreadablePage(f"damaged video: the frame at {time:.1f} seconds cannot be decoded")

    def pixels(self, frame: av.VideoFrame) -> np.ndarray:
        """Return a frame in gray, as a player shows it: with square pixels, and turned."""
        width, height = self._size
        gray = self._reformatter.reformat(frame, width, height, "gray", threads=1).to_ndarray()
        return np.ascontiguousarray(oriented(deinterlaced(gray), frame))

    def _seek(self, time: float, entry: Entry | None) -> None:
        try:
            if entry:
                self._container.seek(entry.byte, unsupported_byte_offset=True)
            else:
                self._container.seek(round((time + self._start()) * av.time_base))
            self._frames = self._decode(Timeline(entry.shift if entry else 0.0))
        except av.FFmpegError:
            self._rewind()

    def _decode(self, timeline: Timeline) -> Iterator[tuple[float, av.VideoFrame]]:
        has_keyframe = False
        self._reached = -np.inf
        # None empties the decoder.
        for packet, is_brief in chain(with_brevity(self._packets(timeline)), [(None, False)]):
            self._stream.codec_context.skip_frame = "NONREF" if is_brief else "DEFAULT"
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

    def _packets(self, timeline: Timeline) -> Iterator[av.Packet]:
        """Yield the video's packets, and note how far they reach."""
        longest = 0.0  # the sound may go on after the picture
        frame_seconds = 1 / float(self._stream.guessed_rate or 25)
        try:
            for packet in self._container.demux():
                is_video = packet.stream is self._stream
                if is_video and self._is_joinable:
                    timeline.mend(packet, frame_seconds)
                    self._note_entry(packet, timeline)
                if (time := seconds_of(packet)) is not None:
                    end = time + float((packet.duration or 0) * packet.time_base) - self._start()
                    longest = max(longest, end)
                    if is_video:
                        self.end = max(self.end, end)
                if is_video and packet.size:
                    progressed()
                    yield packet
        except av.FFmpegError as error:
            self.damage = f"it cannot be read past {self.end:.1f} seconds: {error.strerror}"
        stated = self._stated_seconds()
        if longest < stated - MISSING_SECONDS - self._start() and not self._has_jumped:
            self.damage = f"it ends after {self.end:.1f} of its {stated:.1f} seconds"

    def _note_entry(self, packet: av.Packet, timeline: Timeline) -> None:
        self._has_jumped |= timeline.shift != 0
        time = seconds_of(packet)
        if packet.is_keyframe and packet.pos is not None and time is not None:
            self._entries.append((time - self._start(), Entry(packet.pos, timeline.shift)))

    def _seconds(self, stamp: int) -> float:
        return float(stamp * (self._stream.time_base or 0)) - self._start()

    def _start(self) -> float:
        return (self._container.start_time or 0) / av.time_base

    def _stated_seconds(self) -> float:
        stream = self._stream
        if self._container.format.name == "avi":  # FFmpeg shortens its length to fit a cut file
            return float(stream.frames * (stream.time_base or 0))
        return (self._container.duration or 0) / av.time_base


def _video_of(container: av.container.InputContainer) -> av.VideoStream:
    stream = container.streams.best("video")
    is_cover = stream is not None and av.stream.Disposition.attached_pic in stream.disposition
    if container.streams.audio and (stream is None or is_cover):
        raise NoPages("holds only sound")
    if not isinstance(stream, av.VideoStream) or not stream.codec_context:
        raise UnreadablePage("the file has no video that can be decoded")
    return stream


def _refuse(url: str, flags: int, options: dict[str, str]) -> NoReturn:
    raise UnreadablePage("the video refers to another file, which is not read")
