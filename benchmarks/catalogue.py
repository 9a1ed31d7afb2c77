"""Checking and updating a large MARC catalogue: python -m benchmarks.catalogue

Every record matches a document, and so every record is rewritten.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import MB, children_cpu, clocked
from tests.exports.catalogue.marc_files import as_binary, as_xml, record
from tests.runs import ROOT

# With these a record has 25 fields, as a full one of a national library has.
FIELDS = ["041 a=rus b=eng", *[f"500 a={'A_general_note._' * 2} 5=XX"] * 20]


def binary_catalogue(count: int, encoding: str) -> bytes:
    return as_binary([record("book", "rus", *FIELDS, encoding=encoding)]) * count


def xml_catalogue(count: int) -> bytes:
    one = as_xml([record("book", "rus", *FIELDS, encoding="utf-8")])
    opening, only_record, closing = one.splitlines(keepends=True)
    return opening + only_record * count + closing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    count = parser.parse_args().records
    catalogues = {
        "MARC 21 in UTF-8": binary_catalogue(count, "utf-8"),
        "MARC 21 in MARC-8": binary_catalogue(count, "marc-8"),
        "MARCXML": xml_catalogue(count),
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "scans/book").mkdir(parents=True)
        (folder / "scans/book/1.webp").symlink_to(ROOT / "tests/vision/pages/cyrillic.webp")
        clocked("index", folder / "scans", folder / "index", "--no-prefect", "--workers", 1)
        for name, data in catalogues.items():
            (folder / "in").write_bytes(data)
            cpu_before = children_cpu()
            seconds, _ = clocked(
                "catalogue", folder / "index", folder / "in", "--updated", folder / "out"
            )
            cpu = children_cpu() - cpu_before
            assert (folder / "out").read_bytes().count(b"Cyrillic") == count
            size = len(data) / MB
            print(f"{name}: {count:,} records, {size:.0f} MB, {seconds:.1f} s ({cpu:.1f} s of CPU)")


if __name__ == "__main__":
    main()
