"""Where a page's time goes, beside bare decoding and Tesseract: python -m benchmarks.stages

Each scan is saved 3,000 pixels high in colour, and 5,000 high in black and white. Figures are
milliseconds of CPU a page. "Bare decoding" is Pillow's or PDFium's, of the whole page in gray.
"""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from random import Random
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np
import pypdfium2
from PIL import Image

import scriptid
from benchmarks import peer
from benchmarks.measuring import images_in, parser_with_pages, print_row
from scriptid.archive.decoding.raster import Raster
from scriptid.records import fields_of
from scriptid.vision.analyser import Analyser
from scriptid.vision.classification.classifier import NetworkClassifier
from scriptid.vision.detection.views import View

FORMATS = ("jpg", "tif", "jp2", "pdf")
COLOUR_HEIGHT = 3000
# Each stage, and the method whose time counts for it
STAGES = {
    "decode": (Raster, "pixels"),
    "detect": (View, "detect"),
    "trace": (Analyser, "segment"),
    "turn": (NetworkClassifier, "rotation"),
    "read": (NetworkClassifier, "read"),
    "label": (Analyser, "analyse"),
}


class Clock:
    """Charges CPU time to the innermost stage that is running."""

    def __init__(self) -> None:
        self.seconds = Counter[str]()
        self._stack = ["other"]
        self._last = time.process_time()

    def settle(self) -> None:
        """Charge the time since the last call to the stage that is running."""
        now = time.process_time()
        self.seconds[self._stack[-1]] += now - self._last
        self._last = now

    def timed(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def charged(*arguments: Any) -> Any:
            self.settle()
            self._stack.append(stage)
            result = function(*arguments)
            self.settle()
            self._stack.pop()
            return result

        return charged


@contextmanager
def clocking() -> Iterator[Clock]:
    """Time the methods of all stages for the length of the block."""
    with ExitStack() as patches:
        clock = Clock()
        for stage, (owner, name) in STAGES.items():
            patches.enter_context(
                patch.object(owner, name, clock.timed(stage, getattr(owner, name)))
            )
        yield clock
        clock.settle()


def save_masters(scan: Path, stem: Path) -> None:
    """Save a scan in each format, at the sizes that libraries keep."""
    page = Image.open(scan).convert("RGB")
    colour = page.resize((page.width * COLOUR_HEIGHT // page.height, COLOUR_HEIGHT))
    colour.save(f"{stem}.jpg", quality=85)
    colour.save(f"{stem}.pdf", resolution=300)
    colour.save(f"{stem}.jp2", irreversible=True, mct=1, quality_layers=[30])
    fine = np.asarray(page.convert("L").resize([side * 5 // 3 for side in colour.size]))
    is_paper = fine > cv2.threshold(fine, 0, 1, cv2.THRESH_OTSU)[0]
    Image.fromarray(is_paper).save(f"{stem}.tif", compression="group4", dpi=(500, 500))


def decode(file: Path) -> np.ndarray:
    """Return the whole page in gray, without scriptid."""
    if file.suffix == ".pdf":
        return pypdfium2.PdfDocument(file)[0].render(300 / 72, grayscale=True).to_numpy().copy()
    image = Image.open(file)
    image.draft("L", None)
    return np.asarray(image.convert("L"))


def tesseract(file: Path) -> None:
    peer.script_of(str(file) if file.suffix == ".tif" else decode(file))


def seconds_for(work: Callable[[Path], object], files: list[Path]) -> float:
    """Return the CPU of doing `work` on each file, after one call to warm up."""
    work(files[0])
    started = time.process_time()
    for file in files:
        work(file)
    return time.process_time() - started


def stage_seconds(files: list[Path]) -> list[float]:
    """Return the CPU of each stage over all files, then that of the rest, and then the total."""
    pages = scriptid.identify([files[0], *files])
    next(pages)  # loads the model and the decoder
    with clocking() as clock:
        for page in pages:
            json.dumps(page, default=fields_of)
    return [*(clock.seconds[stage] for stage in (*STAGES, "other")), clock.seconds.total()]


def is_portrait(scan: Path) -> bool:
    with Image.open(scan) as image:
        return image.width < image.height


def main() -> None:
    options = parser_with_pages(__doc__, 40).parse_args()
    scans = [scan for scan in images_in(options.scans) if is_portrait(scan)]
    scans = Random(1).sample(scans, min(options.pages, len(scans)))
    ratios = []
    print_row("", *STAGES, "other", "all", "bare decoding", "Tesseract", "times as fast")
    with TemporaryDirectory() as scratch:
        for number, scan in enumerate(scans):
            save_masters(scan, Path(scratch, str(number)))
        for suffix in FORMATS:
            files = sorted(Path(scratch).glob(f"*.{suffix}"))
            *by_stage, total = stage_seconds(files)
            decoding = seconds_for(decode, files)
            detector = seconds_for(tesseract, files)
            ratios.append(detector / total)
            times = (*by_stage, total, decoding, detector)
            cells = (f"{1000 * seconds / len(files):.1f}" for seconds in times)
            print_row(suffix, *cells, f"{ratios[-1]:.1f}")
    print(f"{geometric_mean(ratios):.1f} times as fast as Tesseract, over {len(scans)} pages")


if __name__ == "__main__":
    main()
