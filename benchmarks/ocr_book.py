"""The CPU time of `index` and `ocr` on one book, beside that of Tesseract, told the languages.

    python -m benchmarks.ocr_book FOLDER --languages eng+grc [--pages 50]

FOLDER holds the book's scans. If it has fewer than --pages, they are repeated, each time as a new
file that scriptid has to read again. Exits 1 if scriptid takes more than half of Tesseract's time.
"""

import argparse
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import children_cpu, clocked, images_in, repeat_pages

TARGET = 0.5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--languages", required=True, help="for Tesseract, such as eng+grc")
    parser.add_argument("--pages", type=int, default=50)
    options = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"

    with TemporaryDirectory() as scratch:
        book = repeat_pages(options.folder, options.pages, Path(scratch))
        index = Path(scratch, "index")
        clocked("index", book, index, "--no-prefect")
        indexing = children_cpu()
        _, summary = clocked("ocr", index, Path(scratch, "out"), "--no-prefect")
        ours = children_cpu()
        for scan in images_in(book):
            command = ["tesseract", scan, "stdout", "-l", options.languages]
            subprocess.run(command, capture_output=True, check=True)
        theirs = children_cpu() - ours

    print(summary, end="")
    print(f"CPU: {indexing:.0f} s to index, {ours - indexing:.0f} s to read")
    print(f"Tesseract: {theirs:.0f} s. scriptid took {ours / theirs:.2f} of that")
    raise SystemExit(ours > TARGET * theirs)


if __name__ == "__main__":
    main()
