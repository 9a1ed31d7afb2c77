"""Gives a video's packets the times at which a player shows them."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import av

LONGEST_GAP = 10.0  # seconds between packets, past which the clock has jumped, as FFmpeg has it
REORDERED = 1.0  # seconds by which a packet's time may lie before the last one's
BRIEF_SECONDS = 0.051  # a frame that is shown no longer than this need not be looked at
NEIGHBOURS = 8  # packets on each side, among which the next frame to be shown is found


class Entry(NamedTuple):
    """A place in a file from which decoding can begin."""

    byte: int
    shift: float  # seconds that are added to the times from there on


class Timeline:
    """MPEG streams may be joined end to end, and their clock may jump. Time goes on."""

    def __init__(self, shift: float = 0.0) -> None:
        self.shift = shift
        self._last: float | None = None
        self._end = 0.0

    def mend(self, packet: av.Packet, frame_seconds: float) -> None:
        """Shift the times of a video's next packet, so that it follows on from the last."""
        stamp = packet.pts if packet.dts is None else packet.dts
        if stamp is None or not packet.time_base:
            return
        tick = float(packet.time_base)
        shown = stamp if packet.pts is None else packet.pts
        step = 0 if self._last is None else stamp * tick + self.shift - self._last
        if not -REORDERED < step < LONGEST_GAP:
            self.shift = round(self._end - shown * tick, 3)
        self._last = stamp * tick + self.shift
        self._end = max(self._end, shown * tick + self.shift + frame_seconds)
        if ticks := round(self.shift / tick):
            packet.pts = None if packet.pts is None else packet.pts + ticks
            packet.dts = None if packet.dts is None else packet.dts + ticks


def with_brevity(packets: Iterable[av.Packet]) -> Iterator[tuple[av.Packet, bool]]:
    """Say of each packet whether another frame replaces it at once. A stated rate cannot tell."""
    waiting: deque[av.Packet] = deque()
    times: deque[float] = deque(maxlen=2 * NEIGHBOURS + 1)

    def judged(packet: av.Packet) -> tuple[av.Packet, bool]:
        time = seconds_of(packet)
        return packet, time is not None and any(0 < t - time <= BRIEF_SECONDS for t in times)

    for packet in packets:
        waiting.append(packet)
        if (time := seconds_of(packet)) is not None:
            times.append(time)
        if len(waiting) > NEIGHBOURS:
            yield judged(waiting.popleft())
    yield from map(judged, waiting)


def seconds_of(packet: av.Packet) -> float | None:
    stamp = packet.dts if packet.pts is None else packet.pts
    return None if stamp is None or not packet.time_base else float(stamp * packet.time_base)
