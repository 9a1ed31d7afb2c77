"""The folders of real scans, and what is known of each source in them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from scriptid.errors import ScriptidError

# These are kept for fitting the confidences.
HELD_OUT = {
    "argus-des-brevets",
    "banti-praasa",
    "htromance-italian",
    "openpecha-w30125",
    "tarima-figure",
    "testaments-de-poilus",
    "timeus",
}
PARTLY_PRINTED = {"lectaurep-mariages", "lectaurep-repertoires", "stanford-memorials"}
# Labelled as Latin, though most of its type is blackletter
PARTLY_FRAKTUR = {"gallicorpora-incunables"}

Row = dict[str, Any]


@dataclass(frozen=True)
class RealFolders:
    """Each is optional. docs/training.md gives their formats."""

    lines: Path | None = None
    layout: Path | None = None
    hands: Path | None = None


@dataclass(frozen=True)
class Source:
    """One book or data set."""

    name: str
    script: str
    handwritten: bool | None  # None for woodblocks, and for forms that were filled in
    held_out: bool

    @classmethod
    def of(cls, row: Row) -> Self:
        """Read one row of a folder's list of sources. A held-out source is never trained on."""
        name = row["source"]
        script = row.get("script") or row["scripts"][0]
        handwritten = {"handwritten": True, "printed": False}.get(row["kind"])
        is_share_alike = "-SA" in row["licence"]  # which would bind the weights
        return cls(
            name=name,
            script="Hant" if script == "Hani" else script,
            handwritten=None if name in PARTLY_PRINTED else handwritten,
            held_out=name in HELD_OUT or is_share_alike or row.get("calibration_only", False),
        )


def read_rows(file: Path) -> list[Row]:
    if not file.is_file():
        raise ScriptidError(f"{file} is missing. docs/training.md says what its folder must hold.")
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def read_gray(file: Path) -> np.ndarray:
    gray = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
    if gray is None:
        raise ScriptidError(f"{file} is missing, or is not an image.")
    return gray
