"""Compare the peak memory of reading a PDF of 200 scanned pages and one of 2,000.

Run `python benchmarks/pdf_memory.py`. It needs 1 GB of temporary disk, and exits 1 if the longer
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
A4_PIXELS, A4_POINTS = (2480, 3508), (595.2, 841.92)
SCALE = 0.33


def write_pdf(path: Path, pages: int) -> None:
    """Give each page its own JPEG of some 350 KB, as a scanner does."""
    grain = np.random.default_rng(0).integers(0, 256, (140, 100), np.uint8)
    jpeg = io.BytesIO()
    Image.fromarray(grain).resize(A4_PIXELS).save(jpeg, "JPEG", quality=40)
    document = pdfium.PdfDocument.new()
    for _ in range(pages):
        page, image = document.new_page(*A4_POINTS), pdfium.PdfImage.new(document)
        image.load_jpeg(io.BytesIO(jpeg.getvalue()))
        image.set_matrix(pdfium.PdfMatrix().scale(*A4_POINTS))
        page.insert_obj(image)
        page.gen_content()
        page.close()
    document.save(path)


def peak_of_reading(path: Path) -> tuple[int, float]:
    """Return the pages decoded, and this process's peak memory in MB."""
    decoded = 0
    for _, scan in read_file(path):
        if isinstance(scan, Exception):
            raise scan
        decoded += bool(scan.pixels(SCALE).size)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return decoded, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    peaks = []
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.pdf")
        for pages in LENGTHS:
            fresh.submit(write_pdf, path, pages).result()
            decoded, peak = fresh.submit(peak_of_reading, path).result()
            print(f"{decoded:,} pages in {path.stat().st_size / 1e6:.0f} MB: peak {peak:.0f} MB")
            peaks.append(peak)
    print(f"ratio {peaks[1] / peaks[0]:.2f}; at most {ALLOWED_GROWTH} is allowed")
    sys.exit(peaks[1] > ALLOWED_GROWTH * peaks[0])


if __name__ == "__main__":
    main()
