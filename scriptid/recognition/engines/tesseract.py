"""Tesseract's models, which `lstm` runs in this process and keeps loaded.

The models, and the name of their folder, come with the system's Tesseract.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial, reduce
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from scriptid.errors import UnreadablePage
from scriptid.recognition.crops.confidence import mean_word_confidence
from scriptid.recognition.crops.crop import Crop, Word, fit_of, text_of
from scriptid.recognition.crops.misreadings import without_misreadings
from scriptid.recognition.crops.stretches import best_of
from scriptid.recognition.crops.word_spans import has_right_to_left_letters, with_ordered_spans
from scriptid.recognition.lstm.direction import in_logical_order
from scriptid.recognition.lstm.traineddata import DamagedModel, UnusualModel
from scriptid.recognition.routes import Route

if TYPE_CHECKING:
    from scriptid.recognition.lstm.model import Model

PACKAGE = "tesseract-ocr"
MODELS_HELD = 30  # each takes a few MB of memory
WIDE_GAP = 18  # columns of a strip: a narrower gap in Chinese or Japanese is no space
SQUARE_SCRIPTS = {"Hani", "Hans", "Hant", "Jpan", "Kore"}  # with wide gaps beside narrow letters
_UNSPACED = re.compile("[\u3000-\u9fff\uff00-\uffef]{2}")  # Chinese and Japanese


class Tesseract:
    def lacks(self, route: Route) -> str | None:
        if _files(route):
            return None
        if models_folder() is None:
            return PACKAGE
        return route.package or f"the model {route.model[-1]}"

    def read(self, route: Route, crops: Sequence[Crop], page: np.ndarray) -> list[list[Word]]:
        models = [*map(_loaded, _files(route))]
        return [_read_with_all(models, crop) for crop in crops]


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


def _files(route: Route) -> list[Path]:
    """Return the files for the first of the route's names that is installed.

    A name may join several models with plus signs.
    """
    if folder := models_folder():
        for name in route.model:
            files = [folder / f"{part}.traineddata" for part in name.split("+")]
            if all(file.is_file() for file in files):
                return files
    return []


@lru_cache(MODELS_HELD)
def _loaded(file: Path) -> "Model":
    from scriptid.recognition.lstm.model import Model  # ONNX is slow to import

    try:
        return Model(file)
    except DamagedModel as error:
        raise UnreadablePage(f"Tesseract's model {file} is damaged: install it again") from error
    except UnusualModel as error:
        raise UnreadablePage(
            f"Tesseract's model {file} lacks the usual LSTM network, so only Tesseract itself can "
            'run it. Give its route command = ["tesseract", "{image}", "-", "--psm", "7", '
            '"-l", "{model}"]'
        ) from error


def _read_with_all(models: Sequence["Model"], crop: Crop) -> list[Word]:
    """Where a route joins several models, each word comes from the one that fits it best.

    Every model reads the whole crop, since one can be sure of a word that only looks like its own.
    """
    return reduce(partial(best_of, crop), [_read_crop(model, crop) for model in models])


def _read_crop(model: "Model", crop: Crop) -> list[Word]:
    """Read a line, or a part of one, and return its words in the order in which people read them.

    The model gives them from left to right, with spans that count the columns of the crop's image.
    Those are turned into columns of the whole line's strip.
    """
    words = [
        replace(word, span=crop.span_in_image(*word.span) if word.span else None)
        for word in model.read(crop.image(), gaps_are_spaces=crop.script not in SQUARE_SCRIPTS)
    ]
    is_right_to_left = has_right_to_left_letters(text_of(words))
    words = in_logical_order(words) if is_right_to_left else _without_false_spaces(words, crop)
    return with_ordered_spans(without_misreadings(words, crop.script), crop, is_right_to_left)


def _without_false_spaces(words: Sequence[Word], crop: Crop) -> list[Word]:
    groups: list[list[Word]] = []
    for word in words:
        if groups and _is_false_space(groups[-1][-1], word, crop):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [*map(_as_one, groups)]


def _is_false_space(before: Word, after: Word, crop: Crop) -> bool:
    """The models part Chinese and Japanese words, where the page has no gap."""
    if not (before.span and after.span and _UNSPACED.match(before.text[-1] + after.text)):
        return False
    if not (before.text[-1] + after.text[0]).isalpha():  # a stop fills little of its square
        return True
    return crop.strip.widest_gap(fmean(before.span), fmean(after.span)) < WIDE_GAP


def _as_one(pieces: list[Word]) -> Word:
    text = "".join(piece.text for piece in pieces)
    columns = [column for piece in pieces for column in piece.span or ()]
    return Word(text, mean_word_confidence(pieces), (min(columns), max(columns)), fit_of(pieces))
