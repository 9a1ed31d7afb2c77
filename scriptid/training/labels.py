"""Read a LABELS file: which script each page, or a box on it, is known to be in."""

import io
import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from scriptid import tables
from scriptid.archive import read_file
from scriptid.archive.decoding.raster import Raster
from scriptid.errors import ScriptidError, UnreadablePage, UsageError
from scriptid.index.schema import BOX
from scriptid.scripts import parse_script
from scriptid.storage import names, read_bytes

YES = ("yes", "y", "true", "1", "1.0", "handwritten")
NO = ("no", "n", "false", "0", "0.0", "printed")


@dataclass(frozen=True)
class Labelled:
    file: str
    page: int
    script: str  # empty in a correction that is only about handwriting
    box: tuple[int, ...] | None
    handwritten: bool | None = None

    def __str__(self) -> str:
        box = f", box at {self.box[0]}, {self.box[1]}" if self.box else ""
        return f"{self.file}, page {self.page}{box}"


def read_labels(location: str) -> list[Labelled]:
    """Read CSV or JSON Lines. Files are made relative to the folder that it lies in."""
    data = read_bytes(location, "labels file")
    labels = []
    number = 0  # of the line that is being read, for an error's message
    try:
        text = tables.text_of(data)
        is_json = text.lstrip().startswith("{")
        rows = _objects(text) if is_json else tables.under_header(text, {"file", "script"}.issubset)
        for number, row in rows or ():  # noqa: B007
            if label := _labelled(row, posixpath.dirname(location)):
                labels.append(label)
    except UnreadablePage as error:
        raise ScriptidError(f"{location}: {error}") from error
    except (ValueError, UsageError) as error:
        raise ScriptidError(f"{location}, line {number}: {error}") from error
    if not labels:
        raise ScriptidError(
            f"{location} has no rows under a header with file and script. "
            "Start it with the line `file,script`."
        )
    return labels


def scans_of(labels: Sequence[Labelled]) -> Iterator[tuple[list[Labelled], Raster | Exception]]:
    """Yield each labelled page once, with its rows. No other page of its file is decoded."""
    asked: dict[str, dict[int, list[Labelled]]] = defaultdict(dict)
    for row in labels:
        asked[row.file].setdefault(row.page, []).append(row)
    for file, pages in asked.items():
        for number, (_, scan) in enumerate(read_file(file), 1):
            if number in pages:
                yield pages.pop(number), scan
            if not pages:
                break
        for rows in pages.values():
            yield rows, ScriptidError("the file has no such page")


def _objects(text: str) -> Iterator[tuple[int, Any]]:
    """Yield the number and the value of each line of JSON Lines."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                yield number, json.loads(line)
        except json.JSONDecodeError as error:
            raise UnreadablePage(f"line {number} is not JSON: {error.msg}") from error


def _labelled(row: Any, folder: str) -> Labelled | None:
    """Return what a row says, or None if it says nothing that can be taught."""
    if not isinstance(row, dict):
        raise ValueError("each line must be a JSON object")
    given = {name.strip().lower(): cell for name, cell in row.items() if cell not in (None, "")}
    is_correction = "made" in given  # `scriptid corrections` writes that column
    if is_correction and "script" not in given and "handwritten" not in given:
        return None  # it is about rotation
    # Width and height without a corner are the size of the image, not a box.
    boxed = BOX if "x" in given or "y" in given else ()
    # In a typed row, a script that is left out is more likely a slip than meant.
    needed = ("file", *boxed) if is_correction else ("file", "script", *boxed)
    if missing := [name for name in needed if name not in given]:
        raise ValueError(f"the row has no {' and no '.join(missing)}")
    file = str(given["file"])
    return Labelled(
        file if "://" in file else posixpath.join(folder, names.unescaped(file).replace("\\", "/")),
        _number("page", given.get("page", 1)),
        parse_script(str(given["script"])) if "script" in given else "",
        tuple(_number(name, given[name]) for name in boxed) or None,
        _yes_or_no(given["handwritten"]) if "handwritten" in given else None,
    )


def _yes_or_no(cell: object) -> bool:
    text = str(cell).strip().lower()
    if text not in YES + NO:
        raise ValueError(f"handwritten must be yes or no, and is {cell!r}")
    return text in YES


def _number(name: str, cell: object) -> int:
    text = str(cell).removesuffix(".0")
    if not text.isdecimal():
        raise ValueError(f"{name} must be a whole number without separators, and is {cell!r}")
    return int(text)
