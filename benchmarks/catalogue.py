"""Checking and updating a large MARC catalogue: python -m benchmarks.catalogue

Every record matches a document, and so every record is rewritten.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import MB, children_cpu, clocked
from tests.exports.catalogue.marc_files import as_binary, as_xml, record
from tests.runs import ROOT

MOST_SECONDS = 60
# With these a record has 25 fields, as a full one of a national library has.
FIELDS = ["041 a=rus b=eng", *[f"500 a={'A_general_note._' * 2} 5=XX"] * 20]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    count, slowest = parser.parse_args().records, 0.0
    with tempfile.TemporaryDirectory() as scratch:
        index, source, updated = (Path(scratch, name) for name in ("index", "in", "out"))
        (book := Path(scratch, "scans/book")).mkdir(parents=True)
        (book / "1.webp").symlink_to(ROOT / "tests/vision/pages/cyrillic.webp")
        clocked("index", book.parent, index, "--no-prefect", "--workers", 1)
        for name, write, encoding in [
            ("MARC 21 in UTF-8", as_binary, "utf-8"),
            ("MARC 21 in MARC-8", as_binary, "marc-8"),
            ("MARCXML", as_xml, "utf-8"),
        ]:
            one = write([record("book", "rus", *FIELDS, encoding=encoding)])
            head, body, tail = one.splitlines(True) if write is as_xml else (b"", one, b"")
            source.write_bytes(head + body * count + tail)
            before = children_cpu()
            seconds, _ = clocked("catalogue", index, source, "--updated", updated)
            assert updated.read_bytes().count(b"Cyrillic") == count
            size, cpu = source.stat().st_size / MB, children_cpu() - before
            print(f"{name}: {count:,} records, {size:.0f} MB, {seconds:.1f} s ({cpu:.1f} s of CPU)")
            slowest = max(slowest, seconds)
    raise SystemExit(slowest >= MOST_SECONDS)


if __name__ == "__main__":
    main()
