"""Measure the peak memory of decoding an RGB page just under the limit of 600 million pixels.

Run `python -m benchmarks.large_page`. It needs 2 GB of temporary disk.
"""

import argparse
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import tifffile

from benchmarks.measuring import peak_megabytes
from scriptid.archive import read_file

WIDTH, HEIGHT = 25_000, 23_800
TIFFS = {
    "one-strip.tif": {},
    "deflate.tif": {"compression": "zlib", "compressionargs": {"level": 1}, "rowsperstrip": 64},
}
FILES = [*TIFFS, "page.jpg", "page.png", "page.bmp"]


def write_page(path: Path) -> None:
    """Write pale paper with dark stripes, in the format that the name says."""
    pixels = np.full((HEIGHT, WIDTH, 3), 230, np.uint8)
    pixels[::50] = 20
    if path.name in TIFFS:
        tifffile.imwrite(path, pixels, **TIFFS[path.name])
    elif not cv2.imwrite(str(path), pixels):
        raise OSError(f"cannot write {path}")


def peak_of_decoding(path: Path) -> float:
    """Decode a page small and in full, and return this process's peak megabytes."""
    [(_, scan)] = read_file(path)
    if isinstance(scan, Exception):
        raise scan
    assert scan.digest and scan.pixels(0.1).size and scan.pixels(1).shape == (HEIGHT, WIDTH)
    return peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=FILES, help=f"some of {', '.join(FILES)}")
    # Each call gets a new process, so that its peak is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for name in parser.parse_args().files:
            with tempfile.TemporaryDirectory() as folder:
                fresh.submit(write_page, Path(folder, name)).result()
                peak = fresh.submit(peak_of_decoding, Path(folder, name)).result()
            print(f"{name}: peak {peak / 1000:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
