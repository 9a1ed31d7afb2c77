"""Tesseract, in this process and with its models kept loaded.

The library comes with tesserocr. The models, and the name of their folder, come with the system's
Tesseract.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from scriptid.errors import UnreadablePage
from scriptid.recognition.crops.confidence import mean_word_confidence
from scriptid.recognition.crops.crop import Crop, Word, fit_of
from scriptid.recognition.crops.misreadings import mended
from scriptid.recognition.crops.word_spans import fitted, has_right_to_left_letters
from scriptid.recognition.routes import Route

PACKAGE = "tesseract-ocr"
MODELS_HELD = 20  # most take 10 to 30 MB of memory, and Latin 100
WIDE_GAP = 18  # columns of a strip: a narrower gap in Chinese or Japanese is no space
SETTINGS = {
    "preserve_interword_spaces": "1",  # or it puts one between the letters of Thai and Korean
    "tessedit_do_invert": "0",  # crops are dark on light, so spare it a second try
    "user_defined_dpi": "300",
    "debug_file": os.devnull,
}
TSV_COLUMNS = 12
WORD_LEVEL = "5"  # in the first column of the TSV
_DIRECTION_MARKS = dict.fromkeys([0x200E, 0x200F, *range(0x202A, 0x202F)])
_UNSPACED = re.compile("[\u3000-\u9fff\uff00-\uffef]{2}")  # Chinese and Japanese


class Tesseract:
    def lacks(self, route: Route) -> str | None:
        if not find_spec("tesserocr"):
            return "tesserocr, from PyPI"
        if _model(route):
            return None
        if models_folder() is None:
            return PACKAGE
        return route.package or f"the model {route.model[-1]}"

    def read(self, route: Route, crops: Sequence[Crop], page: np.ndarray) -> list[list[Word]]:
        model = _model(route)
        assert model, "a route is read only if it lacks nothing"
        return [_read_crop(model, crop) for crop in crops]


class Piece(NamedTuple):
    """What Tesseract calls a word. In some scripts that is a single letter."""

    text: str
    left: int  # in the image that it was given
    right: int
    confidence: float  # of its worst letter, from 0 to 1
    fit: float  # the mean confidence of its letters


ENGINE = Tesseract()


def models_folder() -> Path | None:
    """Return the folder of Tesseract's models, or None if it is not installed."""
    if named := os.environ.get("TESSDATA_PREFIX"):
        return Path(named)
    return _folder_of(program) if (program := shutil.which("tesseract")) else None


@cache
def _folder_of(program: str) -> Path | None:
    listing = subprocess.run([program, "--list-langs"], capture_output=True, timeout=60).stdout
    if quoted := re.search(b'"(.+)"', listing):
        return Path(os.fsdecode(quoted[1]))
    # Tesseract 4 does not say.
    english = Path(program).parents[1].glob("share/tess*/**/eng.traineddata")
    return max(english, default=Path()).parent


def installed() -> frozenset[str]:
    """Return the models' names, such as `hin` and `script/Latin`."""
    folder = models_folder()
    files = folder.glob("**/*.traineddata") if folder else ()
    return frozenset(file.relative_to(str(folder)).with_suffix("").as_posix() for file in files)


def _model(route: Route) -> tuple[Path, str] | None:
    """Return the models' folder, and the first of the route's names that is installed in it.

    A name may join several models with plus signs.
    """
    folder = models_folder()
    for name in route.model:
        if folder and all((folder / f"{part}.traineddata").is_file() for part in name.split("+")):
            return folder, name
    return None


@lru_cache(MODELS_HELD)
def _loaded(model: tuple[Path, str]) -> Any:
    """Return tesserocr's handle for a model."""
    from tesserocr import PSM, PyTessBaseAPI

    folder, name = model
    # A vertical model asks for the horizontal one beside it, which would only slow it down.
    names = f"{name}+~{name.removesuffix('_vert')}" if name.endswith("_vert") else name
    try:
        api = PyTessBaseAPI(str(folder), names, variables=SETTINGS)
    except RuntimeError as error:
        raise UnreadablePage(
            f"Tesseract cannot load the model {name} in {folder}: install it again"
        ) from error
    # A raw line is read as it is given. Other modes cut it up again, and lose words.
    api.SetPageSegMode(PSM.RAW_LINE)
    return api


def _read_crop(model: tuple[Path, str], crop: Crop) -> list[Word]:
    line, pieces = _recognise(model, crop.image())
    words = [
        Word(piece.text, piece.confidence, crop.span_in_image(piece.left, piece.right), piece.fit)
        for piece in pieces
    ]
    is_right_to_left = has_right_to_left_letters(line)
    # From right to left each piece is a word, and the line's text has its spaces misplaced.
    if not is_right_to_left:
        words = _joined(words, line, crop)
    return fitted(mended(words, crop.script), crop, is_right_to_left)


def _recognise(model: tuple[Path, str], image: np.ndarray) -> tuple[str, list[Piece]]:
    """Return the text of a line's image, and its pieces in logical order."""
    api = _loaded(model)
    height, width = image.shape
    api.SetImageBytes(image.tobytes(), width, height, 1, width)
    if not api.Recognize():
        raise UnreadablePage(f"Tesseract's model {model[1]} failed on a line")
    return api.GetUTF8Text(), [*_pieces(api)]


def _pieces(api: Any) -> Iterator[Piece]:
    from tesserocr import RIL

    # The iterator gives a word's letters as they lie on the page, and the TSV in logical order.
    letter = api.GetIterator()
    for row in api.GetTSVText(0).split("\n"):
        if not row.startswith(WORD_LEVEL):
            continue
        *_, left, _, width, _, confidence, text = row.split("\t", TSV_COLUMNS - 1)
        of_letters = [letter.Confidence(RIL.SYMBOL)]
        while letter.Next(RIL.SYMBOL) and not letter.IsAtBeginningOf(RIL.WORD):
            of_letters.append(letter.Confidence(RIL.SYMBOL))
        if text := "".join(text.translate(_DIRECTION_MARKS).split()):
            yield Piece(
                text=text,
                left=int(left),
                right=int(left) + int(width),
                confidence=float(confidence) / 100,
                fit=fmean(of_letters) / 100,
            )


def _joined(pieces: Sequence[Word], line: str, crop: Crop) -> list[Word]:
    """Join the pieces that no space parts in the line's text."""
    groups: list[list[Word]] = []
    rest = line.translate(_DIRECTION_MARKS)
    for piece in pieces:
        space, _, rest = rest.partition(piece.text)
        if groups and (not space or _is_false_space(groups[-1][-1], piece, crop)):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [*map(_as_one, groups)]


def _is_false_space(before: Word, after: Word, crop: Crop) -> bool:
    """Tesseract parts Chinese and Japanese words, where the page has no gap."""
    if not (before.span and after.span and _UNSPACED.match(before.text[-1] + after.text)):
        return False
    if not (before.text[-1] + after.text[0]).isalpha():  # a stop fills little of its square
        return True
    return crop.strip.widest_gap(fmean(before.span), fmean(after.span)) < WIDE_GAP


def _as_one(pieces: list[Word]) -> Word:
    text = "".join(piece.text for piece in pieces)
    columns = [column for piece in pieces for column in piece.span or ()]
    return Word(text, mean_word_confidence(pieces), (min(columns), max(columns)), fit_of(pieces))
