"""CPU time and memory of `identify` on 720p H.264 video with a new caption every four seconds.

python -m benchmarks.video
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import av

from benchmarks.measuring import peak_megabytes
from tests.clips import RATE, write_clip

WORDS = "the old library keeps many rare books maps letters and films for every reader".split()


def repeat(minute: Path, count: int, path: Path) -> Path:
    """Write a one-minute clip `count` times in a row, without encoding it again."""
    with av.open(path, "w") as target:
        for number in range(count):
            with av.open(minute) as source:
                video = source.streams.video[0]
                if not number:
                    stream = target.add_stream_from_template(video)
                shift = round(60 * number / video.time_base)
                for packet in filter(lambda packet: packet.size, source.demux(video)):
                    packet.pts += shift
                    packet.dts += shift
                    packet.stream = stream
                    target.mux(packet)
    return path


def identify(clip: Path) -> tuple[float, float, int]:
    """Return the CPU seconds, the peak megabytes and the number of Latin pages."""
    command = [sys.executable, "-m", "scriptid", "identify", "--json", clip]
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    pages = sum(json.loads(line)["script"] == "Latn" for line in process.stdout)
    _, _, usage = os.wait4(process.pid, 0)
    return usage.ru_utime + usage.ru_stime, peak_megabytes(usage), pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    minutes = parser.parse_args().minutes
    chance = Random(0)
    captions = [
        (second + 0.5, second + 3.5, " ".join(chance.sample(WORDS, 7)))
        for second in range(0, 60, 4)
    ]
    with TemporaryDirectory() as scratch:
        minute = write_clip(Path(scratch, "minute.mp4"), 60, captions, size=(1280, 720))
        print(f"{RATE} frames a second, {minute.stat().st_size * 8 / 60e6:.1f} Mbit/s")
        for count in (max(minutes // 10, 1), minutes):
            seconds, memory, pages = identify(repeat(minute, count, Path(scratch, "clip.mp4")))
            found = f"{pages} pages for {count * len(captions)} captions"
            print(f"{count} minutes: {seconds:.1f} s of CPU, {memory:.0f} MB, {found}")


if __name__ == "__main__":
    main()
