"""Gives a video's packets the times at which a player shows them.

A packet has two times, in ticks of its `time_base`: when it is decoded (`dts`), and when it is
shown (`pts`). Either may be missing.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import av

LONGEST_GAP = 10.0  # seconds between packets, past which the clock has jumped, as FFmpeg has it
LONGEST_STEP_BACK = 1.0  # seconds by which a packet's time may lie before the last one's
BRIEF_SECONDS = 0.051  # a frame that is shown no longer than this need not be looked at
NEIGHBOURS = 8  # packets on each side, among which the next frame to be shown is found


class SeekPoint(NamedTuple):
    """A place in a file from which decoding can begin."""

    byte: int
    shift: float  # seconds that are added to the times from there on


class Timeline:
    """Keeps time running on where a file's clock jumps, as it does between joined MPEG streams."""

    def __init__(self, shift: float = 0.0) -> None:
        self.shift = shift  # the seconds that are now added to the file's clock
        self._last_decoded: float | None = None
        self._end = 0.0  # of the latest frame so far

    def mend(self, packet: av.Packet, frame_seconds: float) -> None:
        """Shift the times of a video's next packet in place, so that it follows the last one."""
        decoded_ticks = packet.pts if packet.dts is None else packet.dts
        if decoded_ticks is None or not packet.time_base:
            return
        shown_ticks = decoded_ticks if packet.pts is None else packet.pts
        tick = float(packet.time_base)
        decoded = decoded_ticks * tick
        shown = shown_ticks * tick

        step = 0 if self._last_decoded is None else decoded + self.shift - self._last_decoded
        has_jumped = not -LONGEST_STEP_BACK < step < LONGEST_GAP
        if has_jumped:
            self.shift = round(self._end - shown, 3)
        self._last_decoded = decoded + self.shift
        self._end = max(self._end, shown + self.shift + frame_seconds)

        shift_ticks = round(self.shift / tick)
        if packet.pts is not None:
            packet.pts += shift_ticks
        if packet.dts is not None:
            packet.dts += shift_ticks


def mark_brief(packets: Iterable[av.Packet]) -> Iterator[tuple[av.Packet, bool]]:
    """Yield each packet, and whether another frame replaces it within `BRIEF_SECONDS`.

    The stated frame rate cannot tell, since it may vary. Packets do not come in the order in which
    they are shown, so each is compared with its neighbours on both sides.
    """
    held_back: deque[av.Packet] = deque()
    nearby_times: deque[float] = deque(maxlen=2 * NEIGHBOURS + 1)

    def is_brief(packet: av.Packet) -> bool:
        time = seconds_of(packet)
        return time is not None and any(0 < other - time <= BRIEF_SECONDS for other in nearby_times)

    for packet in packets:
        held_back.append(packet)
        if (time := seconds_of(packet)) is not None:
            nearby_times.append(time)
        if len(held_back) > NEIGHBOURS:
            oldest = held_back.popleft()
            yield oldest, is_brief(oldest)
    for packet in held_back:
        yield packet, is_brief(packet)


def seconds_of(packet: av.Packet) -> float | None:
    """Return when a packet is shown by the file's clock, or else when it is decoded, or None."""
    ticks = packet.dts if packet.pts is None else packet.pts
    if ticks is None or not packet.time_base:
        return None
    return float(ticks * packet.time_base)
