"""Opens a `.traineddata` file: the weights, the alphabet and the word list of a Tesseract model.

The format is defined by the `Serialize` methods in Tesseract's source. All numbers in it are
little-endian.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

# The numbers of a file's components
NETWORK = 17
WORD_LIST = 19
CHARACTERS = 21
RECODER = 22

# The layers of Tesseract's fast and best models, and of those that tesstrain makes. They differ
# only in their sizes.
USUAL_LAYERS = [
    "Series",
    "Input, 1 deep",
    "Series",
    "Convolve, 1 by 1",
    "Tanh",
    "Maxpool, 3 by 3",
    "XYTranspose",
    "SummLSTM",
    "LSTM",
    "RTLReversed",
    "LSTM",
    "LSTM",
    "Softmax",
]
HAS_LEARNING_RATES = 64  # a flag of a layer
# Flags of a matrix
IS_INTEGER = 1
HAS_DOUBLES = 128


class DamagedModel(Exception):
    """The file is no Tesseract model, or is cut short."""


class UnusualModel(Exception):
    """The model has no network, as those of Tesseract 3, or has one with other layers."""


class Gates(NamedTuple):
    """The weights of an LSTM. Each gate takes the layer's input, and then its previous output."""

    cell: np.ndarray
    input: np.ndarray
    forget: np.ndarray
    output: np.ndarray


@dataclass(frozen=True)
class Weights:
    """Each matrix has a row for each output. Its last column is the bias."""

    height: int  # of the images that the network takes
    convolution: np.ndarray  # of 3 by 3 pixels, column by column
    downwards: Gates  # sums up each column of the image
    forwards: Gates
    backwards: Gates
    last: Gates  # runs forwards
    softmax: np.ndarray


@dataclass(frozen=True)
class TrainedData:
    """The network writes each character as one code, or as several in Chinese and Korean."""

    weights: Weights
    characters: list[str]  # by number. One may be a cluster of several in Unicode
    codes: list[tuple[int, ...]]  # of each character
    blank: int  # the code for no character
    word_list: np.ndarray | None  # the component's bytes, which stay on disk until they are used


def load(file: Path) -> TrainedData:
    """Raise `DamagedModel` or `UnusualModel` for a file that cannot be used."""
    try:
        components = _components(file)
        if not components.keys() >= {NETWORK, CHARACTERS, RECODER}:
            raise UnusualModel
        network = _Cursor(components[NETWORK])
        weights = _weights(network)
        network.text()  # a description of the layers
        *_about_training, blank = network.numbers("iiii")
        return TrainedData(
            weights=weights,
            characters=_characters(components[CHARACTERS]),
            codes=_codes(_Cursor(components[RECODER])),
            blank=blank,
            word_list=components.get(WORD_LIST),
        )
    except (OSError, ValueError, struct.error) as error:
        raise DamagedModel from error


class _Cursor:
    """Reads the values in some bytes one after the other."""

    def __init__(self, data: np.ndarray) -> None:
        self._data = data
        self._place = 0

    def numbers(self, layout: str) -> tuple[int, ...]:
        """`layout` has a letter of the `struct` module for each number."""
        values = struct.unpack_from(f"<{layout}", self._data.data, self._place)
        self._place += struct.calcsize(f"<{layout}")
        return values

    def count(self) -> int:
        return self.numbers("I")[0]

    def array(self, kind: str, length: int) -> np.ndarray:
        values = np.frombuffer(self._data, kind, length, self._place)
        self._place += values.nbytes
        return values

    def text(self) -> str:
        return self.array("u1", self.count()).tobytes().decode()


def _components(file: Path) -> dict[int, np.ndarray]:
    """Return the bytes of each component. The file starts with their offsets, or -1 for none."""
    data = np.asarray(np.memmap(file, np.uint8, "r"))
    cursor = _Cursor(data)
    offsets = cursor.array("<i8", cursor.count()).tolist()
    starts = {number: offset for number, offset in enumerate(offsets) if offset >= 0}
    if max(starts.values()) > len(data):
        raise DamagedModel
    ends = [*starts.values(), len(data)][1:]
    return {number: data[starts[number] : end] for number, end in zip(starts, ends, strict=True)}


def _weights(cursor: _Cursor) -> Weights:
    layers = _layers(cursor)
    contents = []
    for usual in USUAL_LAYERS:
        name, content = next(layers, (None, None))
        if name != usual:
            raise UnusualModel
        if content is not None:
            contents.append(content)
    weights = Weights(*contents)
    if next(layers, None) or not weights.height:  # a height of 0 stands for any
        raise UnusualModel
    return weights


def _layers(cursor: _Cursor) -> Iterator[tuple[str, Any]]:
    """Yield the name of a layer with what it adds to `Weights`, and then the layers inside it."""
    cursor.numbers("b")  # says that the kind is given by name
    kind = cursor.text()
    _, _, flags, *_ = cursor.numbers("bbiiii")  # the others are about training, or are sizes
    cursor.text()  # the layer's own name
    if kind == "Input":
        _, height, _, depth, _ = cursor.numbers("iiiii")
        yield f"{kind}, {depth} deep", height
    elif kind in ("Convolve", "Maxpool"):
        across, down = cursor.numbers("ii")
        yield f"{kind}, {across} by {down}", None
    elif kind in ("Tanh", "Softmax"):
        yield kind, _matrix(cursor)
    elif kind in ("LSTM", "SummLSTM"):
        cursor.count()  # of a gate's inputs
        yield kind, Gates(*(_matrix(cursor) for _ in Gates._fields))
    else:
        yield kind, None
        for _ in range(cursor.count()):
            yield from _layers(cursor)
        if flags & HAS_LEARNING_RATES:
            cursor.array("<f4", cursor.count())


def _matrix(cursor: _Cursor) -> np.ndarray:
    """A fast model has 8-bit integers with a scale for each row, and any other has floats."""
    flags, rows, columns = cursor.numbers("Bii")
    floats = "<f8" if flags & HAS_DOUBLES else "<f4"
    kind = "i1" if flags & IS_INTEGER else floats
    cursor.array(kind, 1)  # the value of an empty cell
    matrix = cursor.array(kind, rows * columns).reshape(rows, columns).astype(np.float32)
    if flags & IS_INTEGER:
        matrix *= cursor.array(floats, cursor.count())[:rows, None]
    return matrix


def _characters(component: np.ndarray) -> list[str]:
    """The component has a count, and then a line for each character. The first is the space."""
    count, _, *lines = component.tobytes().decode().split("\n")
    return [" ", *(line.split(" ", 1)[0] for line in lines[: int(count) - 1])]


def _codes(cursor: _Cursor) -> list[tuple[int, ...]]:
    codes = []
    for _ in range(cursor.count()):
        _, length = cursor.numbers("bi")
        codes.append(cursor.numbers(f"{length}i"))
    return codes
