"""The adapter for the Tesseract program."""

import io
import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from scriptid.errors import ScriptidError, UnreadablePage
from scriptid.recognition.engines import Word
from scriptid.recognition.routes import Route

PROGRAM = "tesseract"
BLOCK, VERTICAL_BLOCK = "6", "5"  # its page segmentation modes
WORD_LEVEL = "5"  # in its TSV


class Tesseract:
    def require(self, routes: Iterable[Route]) -> None:
        models = installed()
        if missing := [route for route in routes if not _model(route, models)]:
            names = ", ".join(sorted({route.model[-1] for route in missing}))
            packages = " ".join(sorted({route.package for route in missing if route.package}))
            advice = f" On Debian: apt install {packages}" if packages else ""
            raise ScriptidError(f"Tesseract lacks models that this index needs: {names}.{advice}")

    def read(self, images: Sequence[np.ndarray], route: Route, seconds: float) -> list[list[Word]]:
        first, *rest = map(Image.fromarray, images)  # in one call, since a model is slow to load
        first.save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=rest, dpi=(300, 300))
        model = _model(route, installed()) or route.model[0]
        mode = VERTICAL_BLOCK if route.vertical else BLOCK
        options = ["stdin", "stdout", "-l", model, "--psm", mode, "-c", "tessedit_create_tsv=1"]
        options += ["-c", "tessedit_do_invert=0"]  # spares it a second try, on the negative
        words: list[list[Word]] = [[] for _ in images]
        for row in _run(options, tiff.getvalue(), seconds).split("\n"):
            cells = row.split("\t", 11)
            if cells[0] == WORD_LEVEL and cells[11].strip():
                box, confidence = tuple(map(int, cells[6:10])), float(cells[10]) / 100
                words[int(cells[1]) - 1].append(Word(tuple(cells[2:5]), box, confidence, cells[11]))
        return words


ENGINE = Tesseract()


def installed() -> frozenset[str]:
    if not shutil.which(PROGRAM):
        raise ScriptidError("Tesseract is not installed. On Debian: apt install tesseract-ocr")
    return frozenset(_run(["--list-langs"], b"", 60).splitlines()[1:])


def _model(route: Route, models: frozenset[str]) -> str | None:
    """A name may join several models with a plus."""
    return next((name for name in route.model if models.issuperset(name.split("+"))), None)


def _run(options: list[str], given: bytes, seconds: float) -> str:
    # Its threads would fight the other workers for the cores.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            [PROGRAM, *options], input=given, capture_output=True, timeout=seconds, env=environment
        )
    except subprocess.TimeoutExpired as error:
        raise UnreadablePage(f"Tesseract was not done in {seconds:g} seconds") from error
    if done.returncode:
        raise UnreadablePage(f"Tesseract failed: {done.stderr.decode(errors='replace')[-200:]}")
    return done.stdout.decode(errors="replace")
