"""Time the listing of each layout at two sizes, ten times apart, with all its items in one folder.

Run `python -m benchmarks.listing`. It exits 1 if an item costs twice as much at the larger size.
`--folder 1000000` instead measures the driver's memory in a dry run over one folder of so many
files, and exits 1 above 1 GB.
"""

import argparse
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from scriptid.archive import Archive, Document, discover, expand
from tests.archive.builders import mets, page, write, zipped
from tests.runs import Command

ALLOWED_GROWTH, ALLOWED_BYTES = 2, 1e9
PAGE = page(200)
PACK = zipped({"1.png": PAGE})


def volume(href: str) -> str:
    return mets({"IMG": [href]}, [("", 0)])


# The files of item number n. A Path is a link.
LAYOUTS = {
    "images": lambda n: {f"{n}.png": PAGE},
    "links": lambda n: {f"../outside/{n}/1.png": PAGE, f"{n}": Path(f"../outside/{n}")},
    "Internet Archive": lambda n: {f"{n}_jp2.zip": PACK, f"{n}_scandata.xml": "<book/>"},
    "HathiTrust": lambda n: {f"{n}.zip": PACK, f"{n}.mets.xml": volume("1.png")},
    "Chronicling America": lambda n: {f"sn83030214/1/{1900000000 + n}/1.png": PAGE},
    "Library of India": lambda n: {f"{n}/PTIFF/1.png": PAGE},
    "METS": lambda n: {f"{n}/1.png": PAGE, f"{n}.mets.xml": volume(f"file:///made/{n}/1.png")},
    "BagIt": lambda n: {f"data/{n}.png": PAGE, "bagit.txt": ""},
}


def seconds_an_item(layout: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (root := Path(folder, "archive")).mkdir()
        files = {name: data for n in range(count) for name, data in LAYOUTS[layout](n).items()}
        if "bagit.txt" in files:
            files["manifest-md5.txt"] = "".join(f"0 {name}\n" for name in files)
        for name, data in files.items():
            (root / name).symlink_to(data) if isinstance(data, Path) else write(root, {name: data})
        archive, started = Archive.at(root), time.process_time()
        documents = (found for found in discover(archive) if isinstance(found, Document))
        found = (each for document in documents for each in expand(archive, document))
        assert sum(getattr(each, "error", "skipped") is None for each in found) == count
        return (time.process_time() - started) / count


def driver_memory(count: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        (root := Path(folder, "archive")).mkdir()
        for number in range(count):
            path = root / f"scan_{number:07}.png"
            if number % 50_000:  # file systems limit the links to one file
                os.link(root / f"scan_{number - number % 50_000:07}.png", path)
            else:
                path.write_bytes(PAGE)
        peak = 0
        with Command("index", root, Path(folder, "index"), "--dry-run", "--workers", 1) as command:
            while command.is_running():
                with suppress(psutil.Error):
                    peak = max(peak, psutil.Process(command.process.pid).memory_info().rss)
                time.sleep(0.05)
            if command.wait():
                raise SystemExit(command.err)
        return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=300, help="at the smaller size")
    parser.add_argument("--folder", type=int, metavar="FILES")
    options = parser.parse_args()
    if options.folder:
        peak = driver_memory(options.folder)
        print(f"{options.folder:,} files in one folder: the driver's peak is {peak / 1e6:.0f} MB")
        sys.exit(peak > ALLOWED_BYTES)
    sizes, growths = (options.items, 10 * options.items), []
    print(f"ms of CPU an item, at {sizes[0]:,} and {sizes[1]:,} items")
    for layout in LAYOUTS:
        small, large = (seconds_an_item(layout, size) for size in sizes)
        growths.append(large / small)
        print(f"{layout:20} {small * 1000:6.3f} {large * 1000:6.3f}")
    print(f"largest ratio {max(growths):.2f}; at most {ALLOWED_GROWTH} is allowed")
    sys.exit(max(growths) > ALLOWED_GROWTH)


if __name__ == "__main__":
    main()
