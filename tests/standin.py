"""A cheap stand-in for the model, which reads a page's answer from the size of its image.

The width gives the script. The height gives the page's kind, which may make it misbehave. `page`
makes such images. Pass `StandIn(NAME)` wherever a loaded model is taken. The model "NAME+Beng"
shares NAME's segmenter, and reads unsure pages as Bengali.
"""

import ctypes
import hashlib
import io
import os
import random
import signal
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
NARROWEST = 8  # a page is this wide, plus its script's place in CODES
# The height of each kind of page
HEIGHTS = {
    "plain": 8,  # one line, at confidence 0.9
    "stamped": 9,  # a second line in Latin
    "unsure": 10,  # confidence 0.5
    "slow": 11,
    "crash": 12,  # kills the process that analyses it
    "hang": 13,
    "bug": 14,  # raises an unexpected error
    "full": 15,  # as many lines as a real page
    "tied": 16,  # its sample is a close call, when it is screened
}
KINDS = {height: kind for kind, height in HEIGHTS.items()}
SLOW_SECONDS = 0.05
FULL_PAGE_LINES = 29
# A file name that means something to spreadsheets, SQL, terminals and HTML
HOSTILE = '=HYPERLINK(1)\'; DROP \x1b[31m[red] <img src=x onerror="alert(1)">&'


def page(script="Latn", kind="plain"):
    """Return a PNG that the stand-in takes for a page of this script and kind. No two are equal."""
    return _png(script, kind) + uuid.uuid4().bytes


@cache
def _png(script, kind):
    sink = io.BytesIO()
    Image.new("L", (NARROWEST + CODES.index(script), HEIGHTS[kind])).save(sink, "PNG")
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
        true_script = CODES[scan.width - NARROWEST]
        kind = KINDS[scan.height]
        script = true_script
        if kind == "unsure" and "+" in self.name:
            script = self.name.partition("+")[2]
        segmentation = segmentation or f"found by {self.name}".encode()
        _misbehave(kind)
        if script == NO_TEXT:
            return Analysis(0, script, 1.0, (), (), segmentation)

        confidence = 0.5 if kind == "unsure" else 0.9
        if script in expect:
            confidence = 0.95
        scripts, regions = _layout(script, kind, confidence, scan.width, words)
        if kind == "full":  # varied like real confidences, so that they compress no better
            confidence = round(1 - random.random() ** 16 / 2, 4)
        kept = f"{true_script} {kind}".encode() if sample else b""
        return Analysis(0, script, confidence, scripts, regions, segmentation, sample=kept)

    def screen(self, sample, expect=()):
        """Label a sample, which `analyse` made of the words for its script and kind."""
        script, kind = sample.decode().split()
        if kind == "unsure":
            return SampleLabel(self.name.partition("+")[2] or script, 0.5)
        return SampleLabel(script, 0.9, 0.1 if kind == "tied" else 6)


def _misbehave(kind):
    if kind == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    elif kind == "hang":
        ctypes.PyDLL(None).sleep(600)  # in native code, holding the interpreter's lock
    elif kind == "bug":
        raise IndexError("off the page")
    elif kind == "slow":
        time.sleep(SLOW_SECONDS)


@cache
def _layout(script, kind, confidence, width, words):
    """Return a page's shares of scripts and its regions. Each line is one pixel high."""
    shares = {script: 0.97, "Latn": 0.03} if kind == "stamped" else {script: 1.0}
    lines = [script] * FULL_PAGE_LINES if kind == "full" else list(shares)

    def region(level, code, order, parent):
        return Region(
            level=level,
            x=0,
            y=order,
            width=width,
            height=1,
            angle=0.0,
            script=code,
            confidence=confidence,
            handwritten=False,
            direction="ltr",
            order=order,
            parent=parent,
        )

    regions = [region("block", script, 0, None)]
    regions += [region("line", code, order, 0) for order, code in enumerate(lines)]
    regions += [region("word", script, 0, 0)] if words else []
    return tuple(Share(*pair) for pair in shares.items()), tuple(regions)
