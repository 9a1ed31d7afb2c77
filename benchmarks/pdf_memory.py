"""Compare the peak memory of reading a PDF of 200 scanned pages and one of 2,000.

Run `python -m benchmarks.pdf_memory`. It needs 1 GB of temporary disk.
"""

import io
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from benchmarks.measuring import peak_megabytes
from scriptid.archive import read_file

LENGTHS = (200, 2000)
A4_PIXELS = (2480, 3508)
SCALE = 0.33  # at which the pages are decoded


def write_pdf(path: Path, pages: int) -> None:
    """Give each page its own JPEG of some 450 KB, as a scanner does."""
    grain = np.random.default_rng(0).integers(0, 256, (140, 100), np.uint8)
    single = io.BytesIO()
    Image.fromarray(grain).resize(A4_PIXELS).save(single, "PDF", quality=40, resolution=300)
    page = pdfium.PdfDocument(single.getvalue())
    document = pdfium.PdfDocument.new()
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
    return decoded, peak_megabytes(used), used.ru_utime


def main() -> None:
    # Each call gets a new process, so that its peak is its own.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.pdf")
        for pages in LENGTHS:
            fresh.submit(write_pdf, path, pages).result()
            decoded, peak, seconds = fresh.submit(peak_of_reading, path).result()
            print(f"{decoded:,} pages in {path.stat().st_size / 1e6:.0f} MB:", end=" ")
            print(f"peak {peak:.0f} MB, {seconds / decoded * 1000:.0f} ms of CPU a page")


if __name__ == "__main__":
    main()
