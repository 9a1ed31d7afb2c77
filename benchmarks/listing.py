"""Time the listing of each layout at two sizes, ten times apart, with all its items in one folder.

python -m benchmarks.listing
"""

import argparse
import tempfile
import time
from pathlib import Path

from scriptid.archive import Archive, Document, PageRef, discover, expand
from tests.archive.builders import mets, page, write, zipped

PAGE = page(200)
PACK = zipped({"1.png": PAGE})


def volume(href: str) -> str:
    """Return the METS file of a volume whose only page is at `href`."""
    return mets({"IMG": [href]}, [("", 0)])


# For each layout, the files of item number n by their paths. A Path stands for a link to it.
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


def write_items(root: Path, layout: str, count: int) -> None:
    files = {}
    for number in range(count):
        files |= LAYOUTS[layout](number)
    if "bagit.txt" in files:
        files["manifest-md5.txt"] = "".join(f"0 {name}\n" for name in files)
    root.mkdir()
    for name, data in files.items():
        if isinstance(data, Path):
            (root / name).symlink_to(data)
        else:
            write(root, {name: data})


def seconds_an_item(layout: str, count: int) -> float:
    """List an archive of so many one-page items, and return the CPU that each took."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "archive")
        write_items(root, layout, count)
        archive = Archive.at(root)
        started = time.process_time()
        documents = (found for found in discover(archive) if isinstance(found, Document))
        entries = (entry for document in documents for entry in expand(archive, document))
        pages = sum(isinstance(entry, PageRef) and entry.error is None for entry in entries)
        assert pages == count
        return (time.process_time() - started) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100, help="at the smaller size")
    items = parser.parse_args().items
    print(f"ms of CPU an item, at {items:,} and {10 * items:,} items")
    for layout in LAYOUTS:
        small = seconds_an_item(layout, items)
        large = seconds_an_item(layout, 10 * items)
        print(f"{layout:20} {small * 1000:6.3f} {large * 1000:6.3f}  ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
