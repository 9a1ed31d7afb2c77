"""Routing beside Tesseract with six models at once: python -m benchmarks.ocr MATERIALS

Each rendered page mixes English with Hindi, Bangla, Gujarati, Tamil or Arabic. Both sides have one
thread, and CPU time includes every start-up. It needs Debian's six script models.
"""

import argparse
import os
import subprocess
import unicodedata
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.measuring import children_cpu, clocked
from tests.recognition.render_page import LANGUAGES, book_faces, mixed_page

ALL_MODELS = "Latin+Devanagari+Bengali+Gujarati+Tamil+Arabic"
TARGET = 2


def plain(text: str) -> list[int]:
    """Joiners and marks of direction are not seen, so they do not count."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    return [ord(c) for c in text if unicodedata.category(c) != "Cf"]


def edit_distance(a: list[int], b: list[int]) -> int:
    row = steps = np.arange(len(b) + 1)
    for number, character in enumerate(a, 1):
        best = np.minimum(row[1:] + 1, row[:-1] + (np.array(b) != character))
        row = np.minimum.accumulate(np.concatenate([[number], best]) - steps) + steps
    return int(row[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("materials", type=Path)
    parser.add_argument("--pages", type=int, default=20)
    options = parser.parse_args()
    case, truths = book_faces(options.materials), []
    os.environ["OMP_THREAD_LIMIT"] = "1"
    with TemporaryDirectory() as scratch:
        scans, index, out = (Path(scratch, name) for name in ("scans", "index", "out"))
        scans.mkdir()
        for number, script in zip(range(options.pages), cycle([*LANGUAGES][1:])):
            page = mixed_page(case, script, Random(number + 1))
            Image.fromarray(page.pixels).save(
                scans / f"{number:04}.jpg", quality=85, dpi=(300, 300)
            )
            truths.append(plain(" ".join(placed.line.text for placed in page.lines)))

        start = children_cpu()
        clocked("index", scans, index, "--no-prefect", "--workers", 1)
        indexed = children_cpu()
        clocked("ocr", index, out, "--workers", 1)
        routed = children_cpu()
        ours = [file.read_text("utf-8") for file in sorted(out.glob("0*.txt"))]
        # A list of files, so that the six models are loaded only once.
        (listed := Path(scratch, "list.txt")).write_text(
            "\n".join(map(str, sorted(scans.iterdir())))
        )
        command = ["tesseract", listed, "stdout", "-l", ALL_MODELS]
        theirs = (
            subprocess.run(command, capture_output=True, check=True).stdout.decode().split("\f")
        )
        peer = children_cpu() - routed

    def error_rate(texts: list[str]) -> float:
        pairs = zip(truths, map(plain, texts[: len(truths)]), strict=True)
        return sum(edit_distance(*pair) for pair in pairs) / sum(map(len, truths))

    print(f"six models at once: {peer:.1f} s, {error_rate(theirs):.2%} of characters wrong")
    alone, with_index = peer / (routed - indexed), peer / (routed - start)
    print(f"scriptid ocr: {routed - indexed:.1f} s, {error_rate(ours):.2%} of characters wrong")
    print(f"{alone:.1f} times as fast, and {with_index:.1f} with indexing")
    raise SystemExit(alone < TARGET or error_rate(ours) > error_rate(theirs))


if __name__ == "__main__":
    main()
