"""A cheap model, which reads a page's answer from its size and obeys orders to misbehave.

Pass `StandIn(NAME)` as any loaded model; `page` makes its pages. The model "NAME+Beng" shares
NAME's segmenter, and reads unsure pages as Bengali.
"""

import ctypes
import hashlib
import io
import os
import random
import time
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import Image

from scriptid.models import Model
from scriptid.records import Analysis, Region, Share
from scriptid.scripts import NO_TEXT, SCRIPTS
from scriptid.vision.samples import SampleLabel

CODES = (*SCRIPTS, NO_TEXT)
HEIGHTS = {"plain": 8, "stamped": 9, "unsure": 10, "slow": 11, "crash": 12, "hang": 13, "bug": 14}
HEIGHTS |= {"full": 15, "tied": 16}
KINDS = {height: kind for kind, height in HEIGHTS.items()}
SLOW_SECONDS = 0.05
FULL_PAGE_LINES = 29
HOSTILE = '=HYPERLINK(1)\'; DROP \x1b[31m[red] <img src=x onerror="alert(1)">&'  # a file's name


def page(script="Latn", kind="plain"):
    """Return a PNG that the stand-in takes for a page of this script and kind. No two are equal."""
    return _png(script, kind) + uuid.uuid4().bytes


@cache
def _png(script, kind):
    sink = io.BytesIO()
    Image.new("L", (8 + CODES.index(script), HEIGHTS[kind])).save(sink, "PNG")
    return sink.getvalue()


def write_pages(folder, count, script="Latn", kind="plain"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number in range(1, count + 1):
        Path(folder, f"{number}.png").write_bytes(page(script, kind))


def install(assign=setattr):
    """Have this process load the stand-in for the shipped model, and from an index's copy."""
    assign(Model, "from_files", StandIn.from_files)


def is_installed():
    return Model.from_files == StandIn.from_files


@dataclass(frozen=True)
class StandIn:
    name: str = "default"

    @classmethod
    def from_files(cls, files):
        return cls(files["name.txt"].decode()) if "name.txt" in files else cls()

    @property
    def files(self):
        return {"name.txt": self.name.encode()}

    @property
    def fingerprint(self):
        return hashlib.sha256(self.name.encode()).hexdigest()[:16]

    @property
    def segmenter(self):
        return self.name.partition("+")[0]

    def analyse(self, scan, *, expect=(), words=False, segmentation=None, sample=False):
        script, kind = CODES[scan.width - 8], KINDS[scan.height]
        if kind == "unsure" and "+" in self.name:
            script = self.name.partition("+")[2]
        segmentation = segmentation or f"found by {self.name}".encode()
        if kind == "crash":
            os.kill(os.getpid(), 9)
        elif kind == "hang":
            ctypes.PyDLL(None).sleep(600)  # in native code, holding the interpreter's lock
        elif kind == "bug":
            raise IndexError("off the page")
        elif kind == "slow":
            time.sleep(SLOW_SECONDS)
        if script == NO_TEXT:
            return Analysis(0, script, 1.0, (), (), segmentation)

        confidence = 0.95 if script in expect else 0.5 if kind == "unsure" else 0.9
        scripts, regions = _layout(script, kind, confidence, scan.width, words)
        if kind == "full":  # as varied as real ones, which queries at scale have to read
            confidence = round(1 - random.random() ** 16 / 2, 4)
        kept = f"{CODES[scan.width - 8]} {kind}".encode() if sample else b""
        return Analysis(0, script, confidence, scripts, regions, segmentation, sample=kept)

    def screen(self, sample, expect=()):
        script, kind = sample.decode().split()
        if kind == "unsure":
            return SampleLabel(self.name.partition("+")[2] or script, 0.5)
        return SampleLabel(script, 0.9, 0.1 if kind == "tied" else 6)


@cache
def _layout(script, kind, confidence, width, words):
    shares = {script: 0.97, "Latn": 0.03} if kind == "stamped" else {script: 1.0}
    lines = [script] * FULL_PAGE_LINES if kind == "full" else list(shares)

    def region(level, code, order, parent):
        return Region(level, 0, order, width, 1, 0.0, code, confidence, False, "ltr", order, parent)

    regions = [region("block", script, 0, None)]
    regions += [region("line", code, order, 0) for order, code in enumerate(lines)]
    regions += [region("word", script, 0, 0)] if words else []
    return tuple(Share(*pair) for pair in shares.items()), tuple(regions)
