"""Decodes a video with PyAV, which gets its bytes and no way to open anything else.

Times are in seconds from the start of the file, as a player shows them.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain
from typing import NoReturn

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from scriptid import limits
from scriptid.archive.formats.video.display import deinterlaced, oriented
from scriptid.archive.formats.video.timeline import SeekPoint, Timeline, mark_brief, seconds_of
from scriptid.errors import NoPages, UnreadablePage
from scriptid.storage.blobs import Blob
from scriptid.storage.waiting import progressed

LONGEST_SECONDS = 12 * 3600
FRAME_PIXELS = 8192 * 4320
# Only these may be used. FFmpeg also knows playlists and scripts, which name other files and URLs.
DEMUXERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo"
JOINABLE = {"mpeg", "mpegts"}  # the containers that can be joined end to end, so their clock jumps
BUFFER_BYTES = 1024**2
NEAR_SECONDS = 5  # a frame that is this close ahead is reached by decoding on, not by seeking
# A container without an index seeks only roughly, and may land past a frame. So the tries aim these
# numbers of seconds before it.
SEEK_LEADS = (0, 5, 60)
MISSING_SECONDS = 1.0  # by which a whole video may fall short of its stated length
USUAL_FRAME_RATE = 25  # where a stream gives no sign of its own
# A pixel's stated shape, as its width over its height, is held between these.
NARROWEST_PIXEL = 0.25
WIDEST_PIXEL = 4


class Decoder:
    """An open video, which can be played from its start or asked for one frame."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._reformatter = VideoReformatter()
        self._keyframes: list[tuple[float, SeekPoint]] = []  # those read so far, with their times
        self._clock_has_jumped = False
        self.end = 0.0  # how far the video has been read
        self._rewind()

        codec = self._stream.codec_context
        pixel_shape = min(max(self._stream.sample_aspect_ratio or 1, NARROWEST_PIXEL), WIDEST_PIXEL)
        self._shown_size = (round(codec.width * pixel_shape), codec.height)
        limits.check(round(self._length()), LONGEST_SECONDS, "seconds of video")
        self.damage: str | None = None  # what could not be read, in words

    def frames(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield frames from the start, with their times. Afterwards `damage` says what was lost."""
        self._rewind()
        self._keyframes = []
        yield from self._frames

    def seek_point_before(self, time: float) -> SeekPoint | None:
        """Return where to start decoding for a frame that `frames` gave.

        That is needed only if the clock has jumped, since seeking by time then fails. Otherwise
        this returns None.
        """
        if not self._clock_has_jumped:
            return None
        earlier_keyframes = bisect_right(self._keyframes, time, key=lambda keyframe: keyframe[0])
        if earlier_keyframes < 2:
            return SeekPoint(byte=0, shift=0.0)
        # The keyframe before the last, since a frame may depend on the group before its own.
        _, seek_point = self._keyframes[earlier_keyframes - 2]
        return seek_point

    def frame_at(self, time: float, seek_point: SeekPoint | None = None) -> av.VideoFrame:
        """Return the frame that `frames` gave this time."""
        is_just_ahead = self._latest_time < time < self._latest_time + NEAR_SECONDS
        for lead in (0,) if seek_point else SEEK_LEADS:
            if lead > time:
                break
            if lead or not is_just_ahead:
                self._seek(time - lead, seek_point)
            frame = self._decode_until(time)
            if frame is not None and self._latest_time == time:
                return frame
        self._rewind()  # the slow and sure way
        frame = self._decode_until(time)
        if frame is None:
            raise UnreadablePage(
                f"damaged video: the frame at {time:.1f} seconds cannot be decoded"
            )
        return frame

    def pixels(self, frame: av.VideoFrame) -> np.ndarray:
        """Return a frame in gray, as a player shows it: with square pixels, and turned."""
        width, height = self._shown_size
        gray = self._reformatter.reformat(frame, width, height, "gray", threads=1).to_ndarray()
        return np.ascontiguousarray(oriented(deinterlaced(gray), frame))

    def _length(self) -> float:
        """Return the stated length, or the measured one if the stated one may wrongly be too long.

        FFmpeg guesses an MPEG stream's length from its first and last times, so a jump misleads it.
        """
        seconds = self._stated_seconds()
        if self._is_joinable and seconds > LONGEST_SECONDS:
            for _ in self._packets(Timeline()):
                pass
            seconds = self.end
            self._rewind()
        return seconds

    def _rewind(self) -> None:
        """Open the video afresh, and check the size of its frames."""
        self._container = self._open(max_pixels=str(FRAME_PIXELS))
        self._stream = _video_stream(self._container)
        if not self._stream.codec_context.width:  # FFmpeg forgets a size that is past its limit
            with self._open(skip_frame="all") as without_limit:
                _check_frame_size(_video_stream(without_limit))
        _check_frame_size(self._stream)
        self._stream.codec_context.thread_count = 1
        self._is_joinable = self._container.format.name in JOINABLE
        self._frames = self._decode(Timeline())
        self._latest_time = -math.inf  # of the last frame that was yielded
        self.end = 0.0

    def _open(self, **options: str) -> av.container.InputContainer:
        return av.open(
            self._blob.stream(BUFFER_BYTES),
            "r",
            container_options={"format_whitelist": DEMUXERS, "protocol_whitelist": "none"},
            options=options,
            io_open=_refuse_other_file,
        )

    def _seek(self, time: float, seek_point: SeekPoint | None) -> None:
        """Go to the seek point if there is one, or else near the time. If that fails, rewind."""
        try:
            if seek_point:
                self._container.seek(seek_point.byte, unsupported_byte_offset=True)
            else:
                self._container.seek(round((time + self._clock_start()) * av.time_base))
            self._frames = self._decode(Timeline(seek_point.shift if seek_point else 0.0))
        except av.FFmpegError:
            self._rewind()

    def _decode_until(self, time: float) -> av.VideoFrame | None:
        """Decode on, and return the first frame at or after this time, or None if there is none."""
        return next((frame for frame_time, frame in self._frames if frame_time >= time), None)

    def _decode(self, timeline: Timeline) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield frames with their times, which only rise, from the next keyframe on.

        A frame that is shown only briefly is skipped, unless others depend on it.
        """
        has_keyframe = False
        self._latest_time = -math.inf
        flush = (None, False)  # decoding None gives the frames that the decoder still holds
        for packet, is_brief in chain(mark_brief(self._packets(timeline)), [flush]):
            self._stream.codec_context.skip_frame = "NONREF" if is_brief else "DEFAULT"
            try:
                frames = self._stream.decode(packet)
            except av.FFmpegError as error:
                self.damage = f"a frame near {self.end:.1f} seconds is damaged: {error.strerror}"
                continue
            for frame in frames:
                has_keyframe |= frame.key_frame or frame.pict_type == av.video.frame.PictureType.I
                time = self._time_of(frame)
                if has_keyframe and time is not None and time > self._latest_time:
                    limits.check(round(time), LONGEST_SECONDS, "seconds of video")
                    progressed()
                    self._latest_time = time
                    yield time, frame

    def _packets(self, timeline: Timeline) -> Iterator[av.Packet]:
        """Yield the video's packets with their times mended. Keep `end` and `damage` up to date."""
        end_of_any_stream = 0.0  # the sound may go on after the picture
        frame_seconds = 1 / float(self._stream.guessed_rate or USUAL_FRAME_RATE)
        try:
            for packet in self._container.demux():
                is_video = packet.stream is self._stream
                if is_video and self._is_joinable:
                    timeline.mend(packet, frame_seconds)
                    self._note_seek_point(packet, timeline)
                end = self._end_of(packet)
                end_of_any_stream = max(end_of_any_stream, end)
                if is_video:
                    self.end = max(self.end, end)
                    if packet.size:
                        progressed()
                        yield packet
        except av.FFmpegError as error:
            self.damage = f"it cannot be read past {self.end:.1f} seconds: {error.strerror}"
        stated = self._stated_seconds()
        is_cut_short = end_of_any_stream < stated - MISSING_SECONDS - self._clock_start()
        if is_cut_short and not self._clock_has_jumped:
            self.damage = f"it ends after {self.end:.1f} of its {stated:.1f} seconds"

    def _note_seek_point(self, packet: av.Packet, timeline: Timeline) -> None:
        """Note whether the clock has jumped, and where this packet lies if it is a keyframe."""
        self._clock_has_jumped |= timeline.shift != 0
        time = seconds_of(packet)
        if packet.is_keyframe and packet.pos is not None and time is not None:
            seek_point = SeekPoint(packet.pos, timeline.shift)
            self._keyframes.append((time - self._clock_start(), seek_point))

    def _time_of(self, frame: av.VideoFrame) -> float | None:
        """Return when a frame is shown, to the millisecond, or None if that is not known."""
        ticks = frame.best_effort_timestamp
        if ticks is None:
            return None
        return round(float(ticks * (self._stream.time_base or 0)) - self._clock_start(), 3)

    def _end_of(self, packet: av.Packet) -> float:
        """Return the seconds from the clip's start to a packet's end, or 0 if it has no time."""
        time = seconds_of(packet)
        if time is None:
            return 0.0
        return time + float((packet.duration or 0) * packet.time_base) - self._clock_start()

    def _clock_start(self) -> float:
        """Return the seconds that the file's own clock shows at its start."""
        return (self._container.start_time or 0) / av.time_base

    def _stated_seconds(self) -> float:
        """Return the length that the file's header gives."""
        if self._container.format.name == "avi":  # FFmpeg shortens its length to fit a cut file
            return float(self._stream.frames * (self._stream.time_base or 0))
        return (self._container.duration or 0) / av.time_base


def _video_stream(container: av.container.InputContainer) -> av.VideoStream:
    """Return the main video stream. The cover picture of a sound file does not count."""
    stream = container.streams.best("video")
    is_cover = stream is not None and av.stream.Disposition.attached_pic in stream.disposition
    if container.streams.audio and (stream is None or is_cover):
        raise NoPages("holds only sound")
    if not isinstance(stream, av.VideoStream) or not stream.codec_context:
        raise UnreadablePage("the file has no video that can be decoded")
    return stream


def _check_frame_size(stream: av.VideoStream) -> None:
    codec = stream.codec_context
    limits.check(codec.width * codec.height, FRAME_PIXELS, "pixels in a frame")


def _refuse_other_file(url: str, flags: int, options: dict[str, str]) -> NoReturn:
    raise UnreadablePage("the video refers to another file, which is not read")
