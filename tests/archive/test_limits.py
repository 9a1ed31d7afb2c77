"""Each file here would take gigabytes. It must be refused within caps on memory and CPU time."""

import json
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest
from PIL import Image

from scriptid import limits
from scriptid.archive import read_file
from tests.archive.builders import Survey, page, saved, write, zipped

CAPPED = """
import json, resource, sys
from tests.archive.builders import Survey
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
survey = Survey(sys.argv[1])
print(json.dumps(dict(zip(survey.column("source"), map(str, survey.shades())))))
"""


def patched(data, mark, skip, value):
    at = data.index(mark) + skip
    return data[:at] + value + data[at + len(value) :]


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 10**5, 10**5, 8, 0, 0, 0, 0)
    return patched(page(0), b"IHDR", 0, header + struct.pack(">I", zlib.crc32(header)))


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"1.png": page(10)})


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory")
def test_past_a_limit_comes_a_quick_refusal_of_that_file_alone(tmp_path, pytestconfig):
    deflated = zipped({"1.png": page(0)}, zipfile.ZIP_DEFLATED)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    wide = patched(page(0, "TIFF"), b"\0\1\4\0", 8, struct.pack("<I", 10**8))
    zip64 = struct.pack("<4sQHHIIQQQQ", b"PK\6\6", 44, 45, 45, 0, 0, 10**7, 10**7, 0, 0)
    zip64 += struct.pack("<4sIQI", b"PK\6\7", 0, 0, 1) + zipped({})
    files = {
        "a.png": (huge_png(), "10,000,000,000 pixels"),
        "a.jpg": (patched(page(0, "JPEG"), b"\xff\xc0", 5, b"\xff\0\xff\0"), "pixels"),
        "a.tif": (wide, "pixels"),
        "a.jp2": (patched(page(0, "JPEG2000"), b"ihdr", 4, b"\0\1\0\0" * 2), "pixels"),
        "b.jp2": (patched(page(0, "JPEG2000"), b"\xff\x4f\xff\x51", 8, b"\0\1\0\0" * 2), "size"),
        "a.pdf": (
            page(0, "PDF").replace(b"/Width 120\n/Height 160", b"/Width 99999/Height 99999"),
            "pixels",
        ),
        "big.zip": (patched(deflated, b"PK\1\2", 24, b"\0\0\0\xf0"), "4,026,531,840 bytes"),
        "many.zip": (zip64, "10,000,000 members"),
        "deep.zip": (nested(limits.NESTING + 1), "containers inside each other"),
        "laughs/mets.xml": (f'<!DOCTYPE m [<!ENTITY e0 "ha">{entities}]><m>&e10;</m>', "entities"),
        "long/mets.xml": ("<mets>", "bytes"),
        "long.tif": (page(0), "bytes"),
        "fine.zip": (nested(limits.NESTING), "10"),
    }
    write(tmp_path, {name: data for name, (data, _) in files.items()})
    for name, size in {
        "long/mets.xml": limits.METADATA_BYTES,
        "long.tif": limits.FILE_BYTES,
    }.items():
        with (tmp_path / name).open("r+b") as sparse:
            sparse.truncate(size + 1)
    command = [sys.executable, "-c", CAPPED, tmp_path]
    found = json.loads(subprocess.check_output(command, cwd=pytestconfig.rootpath))
    assert len(found) == len(files)
    for name, (_, cause) in files.items():
        [outcome] = (text for source, text in found.items() if source.startswith(name))
        assert cause in outcome, name


def test_xml_reads_no_outside_entity(tmp_path, site):
    declared = f'<!DOCTYPE m SYSTEM "{site.url}/dtd" [<!ENTITY e SYSTEM "{site.url}/e">]><m>&e;</m>'
    assert "entities" in Survey(write(tmp_path, {"mets.xml": declared})).pages[0].error
    assert not site.requests


@pytest.mark.filterwarnings("error")
def test_a_newspaper_of_135_megapixels_is_ordinary(tmp_path):
    sheet = saved(Image.new("1", (10200, 13200), 1), "TIFF", compression="group4")
    [(_, scan)] = read_file(write(tmp_path, {"a.tif": sheet}) / "a.tif")
    assert scan.pixels(0.1).shape == (1320, 1020)
