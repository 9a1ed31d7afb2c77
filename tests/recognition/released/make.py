"""Makes an archive, an index and an OUT with an earlier release, for the tests of upgrades.

    python -m tests.recognition.released.make 0.2.0 /path/to/that/release/bin/scriptid

Release 0.1.0 is commit 5a7950e, and 0.2.0 is 44fb60c. The index's copy of the model is left out,
which a rerun does not need, as the index has its words.
"""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.recognition.typeset import ENGLISH, typeset

PLACE = Path("/tmp/library")
PAGES = {"book/1.png": "first", "book/2.png": "second", "book/3.png": "third"}
PAGES |= {"letters/1.png": "fourth", "letters/2.png": "fifth"}
ROUTES = """routes = [
    { handwritten = true, engine = "scribe", command = ["sh", "-c", "echo by hand", "{image}"] },
    { engine = "tesseract", model = "eng" },
]"""


def ownerless(entry):
    entry.uname = entry.gname = ""
    return entry


def make(release, program):
    def run(*arguments):
        subprocess.run([program, *arguments], cwd=PLACE, check=True)

    for name, word in PAGES.items():
        (file := PLACE / "scans" / name).parent.mkdir(parents=True, exist_ok=True)
        typeset([ENGLISH[0], f"and this is the {word} page"]).save(file, optimize=True)
    run("index", "scans", "index", "--words", "--no-prefect", "--workers", "1")
    if release == "0.1.0":
        run("ocr", "index", "out", "--workers", "1")
    else:
        run("correct", "index", "letters", "2", "--handwritten")
        (PLACE / "routes.toml").write_text(ROUTES)
        every_format = "txt,hocr,alto,page,pdf"
        run("ocr", "index", "out", "--workers=1", "--routes=routes.toml", "--format", every_format)
    shutil.rmtree(PLACE / "index/models")
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.gz"), "w:gz") as packed:
        for part in sorted(PLACE.iterdir()):
            packed.add(part, part.name, filter=ownerless)
    shutil.rmtree(PLACE)


if __name__ == "__main__":
    make(*sys.argv[1:])
