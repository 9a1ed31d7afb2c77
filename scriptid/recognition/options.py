"""What a run of `scriptid ocr` is asked to do, and what it reports."""

# ruff: noqa: RUF009

from collections.abc import Collection
from dataclasses import dataclass, field

from scriptid.errors import UsageError
from scriptid.exports.options import FolderOptions, FolderSummary
from scriptid.jobs.options import Names, Place, flag, listed, option

# The suffix of a page's file in each format, where two would share one
SUFFIXES = {"txt": None, "hocr": None, "alto": "alto.xml", "page": "page.xml", "pdf": None}
DEFAULT_FORMATS = "txt", "hocr"


@dataclass(frozen=True)
class OcrOptions(FolderOptions):
    format: Names | None = option(
        "Any of txt,hocr,alto,page,pdf. The default is txt,hocr.", "FORMATS"
    )
    languages: Names | None = option(
        "Read in these languages, such as hin,eng. Remembered until you say `auto`.", "CODES"
    )
    catalogue: Place | None = option(
        "Take each document's languages from CSV or MARC. Remembered until you say `none`.", "FILE"
    )
    match: str | None = option("The catalogue's field or column that names a document.", "FIELD")
    routes: Place | None = option(
        "Use this route table. Remembered until you say `default`.", "FILE"
    )
    redo: bool = flag("Read only the pages that `audit` lists.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := [name for name in self.formats or [""] if name not in SUFFIXES]:
            known = ", ".join(SUFFIXES)
            raise UsageError(f"There is no format {unknown[0]!r}. Use any of {known}.")
        if self.match and not self.catalogue:
            raise UsageError("--match goes with --catalogue.")

    @property
    def formats(self) -> tuple[str, ...]:
        if self.format is None:
            return DEFAULT_FORMATS
        return tuple(name.lower() for name in split(self.format))


@dataclass(kw_only=True)
class OcrSummary(FolderSummary):
    pages_read: int = 0
    pages_unchanged: int = 0  # their text was known, though their files may have been written
    pdfs_written: int = 0
    # Numbers of pages
    languages: dict[str, int] = field(default_factory=dict)
    left: dict[str, int] = field(default_factory=dict)  # for `route`'s lists, wholly or in part
    missing: dict[str, int] = field(default_factory=dict)  # by the package that they would use
    not_stored: str | None = None  # why the index lacks some of the text
    remembered: list[str] = field(default_factory=list)  # the earlier runs' options that applied

    def __str__(self) -> str:
        return (
            f"Pages: {self.pages_read:,} read, {self.pages_unchanged:,} unchanged, "
            f"{self.pages_failed:,} failed"
        )


def split(names: Names | None) -> tuple[str, ...]:
    """Return the names in a list, or in text that parts them with commas or plus signs."""
    parts = (part.strip() for name in listed(names) for part in name.replace("+", ",").split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def advice(missing: Collection[str]) -> str:
    """Say how to install what engines lack. A name with no space in it is a package's."""
    packages = " ".join(sorted(name for name in missing if " " not in name))
    steps = [f"Install {name}." for name in sorted(missing) if " " in name]
    return " ".join([*steps, *([f"On Debian: apt install {packages}"] if packages else [])])
