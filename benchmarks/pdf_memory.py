"""Compare the peak memory of reading a PDF of 200 scanned pages and one of 2,000.

Run `python -m benchmarks.pdf_memory`. It needs 1 GB of temporary disk, and exits 1 if the longer
PDF takes over 20% more memory.
"""

import io
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from scriptid.archive import read_file

LENGTHS, ALLOWED_GROWTH = (200, 2000), 1.2
A4_PIXELS = (2480, 3508)
SCALE = 0.33


def write_pdf(path: Path, pages: int) -> None:
    """Give each page its own JPEG of some 450 KB, as a scanner does."""
    grain = np.random.default_rng(0).integers(0, 256, (140, 100), np.uint8)
    single = io.BytesIO()
    Image.fromarray(grain).resize(A4_PIXELS).save(single, "PDF", quality=40, resolution=300)
    document, page = pdfium.PdfDocument.new(), pdfium.PdfDocument(single.getvalue())
    for _ in range(pages):
        document.import_pages(page)
    document.save(path)


def peak_of_reading(path: Path) -> tuple[int, float, float]:
    """Return the pages decoded, and this process's peak memory in MB and CPU seconds."""
    decoded = 0
    for _, scan in read_file(path):
        if isinstance(scan, Exception):
            raise scan
        decoded += bool(scan.pixels(SCALE).size)
    used = resource.getrusage(resource.RUSAGE_SELF)
    return decoded, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), used.ru_utime


def main() -> None:
    peaks = []
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.pdf")
        for pages in LENGTHS:
            fresh.submit(write_pdf, path, pages).result()
            decoded, peak, seconds = fresh.submit(peak_of_reading, path).result()
            print(f"{decoded:,} pages in {path.stat().st_size / 1e6:.0f} MB:", end=" ")
            print(f"peak {peak:.0f} MB, {seconds / decoded * 1000:.0f} ms of CPU a page")
            peaks.append(peak)
    print(f"ratio {peaks[1] / peaks[0]:.2f}; at most {ALLOWED_GROWTH} is allowed")
    sys.exit(peaks[1] > ALLOWED_GROWTH * peaks[0])


if __name__ == "__main__":
    main()
