"""Cheap OCR engines for the stand-in model's pages, and a library that is read with them.

An engine's text for a line is its own name and the page's, such as "quill-1f0c9a2b".
"""

import hashlib
import io
import random
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from PIL import Image

from scriptid.errors import UnreadablePage
from scriptid.index import shards, transcripts
from scriptid.recognition.crops.crop import Word
from scriptid.storage.store import open_store
from tests.here import export, files_in, ocr
from tests.plugins import added_module
from tests.runs import run_here
from tests.standin import CODES, HEIGHTS, NARROWEST, StandIn

HAND = "Hebr"  # the script that stands for handwriting: only some route tables can read it
PRINT = "Latn"


class Scribe:
    """An OCR engine that records the pages that it reads, and can be made to fail."""

    def __init__(self, name):
        self.name = name
        self.reset()

    def reset(self):
        self.pages = []  # that it has read
        self.mood = "well"  # or "absent", "failing" or "silent"
        self.hard = set()  # the pages that it reads badly

    def lacks(self, route):
        return f"the program {self.name}" if self.mood == "absent" else None

    def read(self, route, crops, page):
        if self.mood == "failing":
            raise UnreadablePage(f"{self.name} failed")
        self.pages.append(name_of(page))
        word = Word(f"{self.name}-{name_of(page)}", 0.2 if name_of(page) in self.hard else 0.9)
        words = [] if self.mood == "silent" else [word]
        return [words for _ in crops]


SCRIBES = {name: Scribe(name) for name in ("press", "quill", "pen")}


@contextmanager
def scribes(folder):
    """Register the scribes as OCR engines in this process, for the length of the block."""
    with ExitStack() as stack:
        for name, scribe in SCRIBES.items():
            scribe.reset()
            source = f"from tests.scribes import SCRIBES\nENGINE = SCRIBES[{name!r}]"
            stack.enter_context(
                added_module("scriptid.recognition.engines", name, source, folder / name)
            )
        yield SCRIBES


def name_of(pixels):
    """Return a short hash of a page's pixels."""
    return hashlib.sha256(np.ascontiguousarray(pixels)).hexdigest()[:8]


class Scan:
    """A page that is printed, written by hand, or by hand with a printed line ("mixed")."""

    def __init__(self, kind="print", chance=random):
        self.kind = kind
        width = NARROWEST + CODES.index(PRINT if kind == "print" else HAND)
        height = HEIGHTS["stamped" if kind == "mixed" else "plain"]
        image = Image.frombytes("L", (width, height), chance.randbytes(width * height))
        image.save(sink := io.BytesIO(), "PNG")
        self.data = sink.getvalue()
        self.name = name_of(np.asarray(image))

    def __repr__(self):
        return f"{self.kind} {self.name}"


def _analyse_without_shapes(*arguments, analyse=StandIn.analyse, **options):
    """Analyse as the stand-in does, without its made-up segmentation, which OCR cannot use."""
    return replace(analyse(*arguments, **options), segmentation=b"")


class Library:
    """An archive, its index and its output folder. Every run works in this process."""

    def __init__(self, folder):
        self.folder = folder
        self.archive = folder / "scans"
        self.index = folder / "index"
        self.out = folder / "out"

    def add(self, name, scan=None):
        """Put a `Scan`, or a new one of the kind named, into the archive, and return it."""
        scan = scan if isinstance(scan, Scan) else Scan(scan or "print")
        file = self.archive / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(scan.data)
        return scan

    def update(self, **options):
        """Run `index`."""
        options = {"model": StandIn(), "words": True, "allow_removals": True} | options
        with patch.object(StandIn, "analyse", _analyse_without_shapes):
            return run_here(self.archive, self.index, **options)

    def routes(self, hands):
        """Return a table that gives print to `press`, and handwriting to this engine."""
        file = self.folder / f"{hands}.toml"
        file.write_text(
            f"routes = [{{script = '{HAND}', engine = '{hands}'}}, {{engine = 'press'}}]"
        )
        return file

    def read(self, hands=None, **options):
        """Run `ocr`. `hands` is the engine for handwriting, "nobody", or None to pass no routes."""
        return ocr(self.index, self.out, routes=hands and self.routes(hands), **options)

    def export(self, out, **options):
        return export(self.index, self.folder / out, **options)

    def files(self):
        return {name: file.read_bytes() for name, file in files_in(self.out).items()}

    def words(self, name):
        return (self.out / name).read_text().split()

    def stored_words(self):
        """Return the words of all transcripts in the index, shown or not."""
        store = open_store(self.index)
        tables = (transcripts.read(store, shard) for shard in shards.shards_in(store, "pages"))
        pages = (lines for table in tables for lines in table["lines"].to_pylist())
        return {line["text"] for lines in pages for line in lines}
