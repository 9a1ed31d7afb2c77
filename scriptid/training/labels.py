"""Read a LABELS file: which script each page, or a box on it, is known to be in."""

import csv
import io
import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from scriptid.archive import filesystem, read_file
from scriptid.errors import ScriptidError, UsageError
from scriptid.index.schema import BOX
from scriptid.records import Scan
from scriptid.scripts import parse_script

Rows = Iterator[tuple[int, dict[str, Any]]]


@dataclass(frozen=True)
class Labelled:
    file: str
    page: int
    script: str
    box: tuple[int, ...] | None


def read_labels(location: str) -> list[Labelled]:
    """Read CSV or JSON Lines. Files are made relative to the folder that it lies in."""
    storage, path = filesystem(location)
    try:
        text = storage.cat_file(path).decode("utf-8-sig")
    except (FileNotFoundError, IsADirectoryError) as error:
        raise ScriptidError(f"There is no labels file at {path}.") from error
    except UnicodeDecodeError as error:
        raise ScriptidError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    labels, number = [], 0
    try:
        for number, row in _objects(text) if text.lstrip().startswith("{") else _table(text):  # noqa: B007
            labels.append(_labelled(row, posixpath.dirname(location)))
    except json.JSONDecodeError as error:
        raise ScriptidError(
            f"{path}: a line after line {number} is not JSON: {error.msg}"
        ) from error
    except (ValueError, UsageError, csv.Error) as error:
        raise ScriptidError(f"{path}, line {number}: {error}") from error
    if not labels:
        raise ScriptidError(f"{path} has no rows under a header with the columns file and script.")
    return labels


def scans_of(labels: Sequence[Labelled]) -> Iterator[tuple[list[Labelled], Scan | Exception]]:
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


def _objects(text: str) -> Rows:
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return ((number, json.loads(line)) for number, line in lines if line.strip())


def _table(text: str) -> Rows:
    for delimiter in ",;\t":
        table = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        header: list[str] = []
        for row in table:
            cells = [cell.strip() for cell in row]
            names = [cell.lower() for cell in cells]
            if {"file", "script"} <= {*names}:
                header = names
            elif header and any(cells):
                yield table.line_num, dict(zip(header, cells, strict=False))
        if header:
            return


def _labelled(row: Any, folder: str) -> Labelled:
    if not isinstance(row, dict):
        raise ValueError("each line must be a JSON object")
    given = {name.strip().lower(): cell for name, cell in row.items() if cell not in (None, "")}
    # Width and height without a corner are the size of the image, not a box.
    boxed = BOX if "x" in given or "y" in given else ()
    if missing := [name for name in ("file", "script", *boxed) if name not in given]:
        raise ValueError(f"the row has no {' and no '.join(missing)}")
    file = str(given["file"])
    return Labelled(
        file if "://" in file else posixpath.join(folder, file),
        _number("page", given.get("page", 1)),
        parse_script(str(given["script"])),
        tuple(_number(name, given[name]) for name in boxed) or None,
    )


def _number(name: str, cell: object) -> int:
    text = str(cell).removesuffix(".0")
    if not text.isdecimal():
        raise ValueError(f"{name} must be a whole number without separators, and is {cell!r}")
    return int(text)
