"""What a run of `scriptid ocr` is asked to do, and what it reports."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from scriptid.pipeline.summary import Failure
from scriptid.storage.web import RATE

Names = str | Iterable[str]  # a string parts them with commas

DEFAULT_FORMATS = "txt", "hocr"


@dataclass(frozen=True)
class OcrOptions:
    """All are plain JSON values, so that a flow can take them. `scriptid.ocr` explains them."""

    index: str
    out: str
    format: tuple[str, ...] = DEFAULT_FORMATS
    languages: tuple[str, ...] = ()
    catalogue: str | None = None
    routes: str | None = None
    document: tuple[str, ...] | None = None
    redo: bool = False
    workers: int | None = None
    scheduler: str | None = None
    rate: float = RATE
    progress: bool = False


@dataclass
class OcrSummary:
    pages_read: int = 0
    pages_unchanged: int = 0  # their text was known, though their files may have been written
    pages_failed: int = 0
    pdfs_written: int = 0
    first_failures: list[Failure] = field(default_factory=list)
    # Numbers of pages
    languages: dict[str, int] = field(default_factory=dict)
    left: dict[str, int] = field(default_factory=dict)  # for `route`'s lists, wholly or in part
    missing: dict[str, int] = field(default_factory=dict)  # by the package that they would use
    not_stored: str | None = None  # why the index lacks some of the text


def split(names: Names) -> tuple[str, ...]:
    listed = [names] if isinstance(names, str) else names
    parts = (part.strip() for name in listed for part in name.replace("+", ",").split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def advice(missing: Collection[str]) -> str:
    """Say how to install what engines lack. A name with no space in it is a package's."""
    packages = " ".join(sorted(name for name in missing if " " not in name))
    steps = [f"Install {name}." for name in sorted(missing) if " " in name]
    return " ".join([*steps, *([f"On Debian: apt install {packages}"] if packages else [])])
