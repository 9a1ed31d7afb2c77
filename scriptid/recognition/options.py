"""What a run of `scriptid ocr` is asked to do, and what it reports."""

# ruff: noqa: RUF009

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from scriptid.errors import UsageError
from scriptid.exports.options import NAMES_SHOWN, FolderOptions, FolderSummary
from scriptid.jobs.options import Location, Names, NumberOrWord, flag, listed, option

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
    catalogue: Location | None = option(
        "Take each document's languages from CSV or MARC. Remembered until you say `none`.", "FILE"
    )
    match: str | None = option("The catalogue's field or column that names a document.", "FIELD")
    routes: Location | None = option(
        "Use this route table. Remembered until you say `default`.", "FILE"
    )
    min_confidence: NumberOrWord | None = option(
        "Publish only text this sure, from 0 to 1. Remembered until you say `auto`.", "X"
    )
    redo: bool = flag("Read only the pages that `audit` lists.")
    dry_run: bool = flag("Say what would be read and sent away, and change nothing.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := [name for name in self.formats or [""] if name not in SUFFIXES]:
            known = ", ".join(SUFFIXES)
            raise UsageError(f"There is no format {unknown[0]!r}. Use any of {known}.")
        if self.min_confidence not in (None, "auto") and not _is_probability(self.min_confidence):
            raise UsageError("--min-confidence takes a number from 0 to 1, or `auto`.")
        if self.match and not self.catalogue:
            raise UsageError("--match goes with --catalogue.")

    @property
    def formats(self) -> tuple[str, ...]:
        if self.format is None:
            return DEFAULT_FORMATS
        return tuple(name.lower() for name in split(self.format))


@dataclass
class RouteForecast:
    """What a run would give to one route."""

    kind: Literal["local", "server", "left out"] = "local"
    pages: int = 0  # that take it, wholly or in part
    more_expected: float = 0  # of the pages that are yet to be read, as they prove unreadable
    core_hours: float = 0  # known only for Tesseract
    max_pages: int | None = None  # in one run

    def add(self, other: "RouteForecast") -> None:
        self.kind = other.kind
        self.pages += other.pages
        self.more_expected += other.more_expected
        self.core_hours += other.core_hours
        self.max_pages = self.max_pages if other.max_pages is None else other.max_pages

    @property
    def pages_in_one_run(self) -> int:
        """The certain and the expected pages, up to `max_pages`."""
        pages = self.pages + round(self.more_expected)
        return pages if self.max_pages is None else min(pages, self.max_pages)


@dataclass
class Forecast:
    """What a run would do."""

    pages_to_read: int
    routes: dict[str, RouteForecast]  # by the names of `route`'s lists
    core_hours: float = field(init=False)
    pages_sent_away: int = field(init=False)  # to servers

    def __post_init__(self) -> None:
        routes = self.routes.values()
        self.core_hours = sum(route.core_hours for route in routes)
        self.pages_sent_away = sum(r.pages_in_one_run for r in routes if r.kind == "server")


@dataclass(kw_only=True)
class OcrSummary(FolderSummary):
    pages_read: int = 0
    pages_unchanged: int = 0  # their text was known, though their files may have been written
    pages_unreadable: int = 0  # read too badly to publish, by this run or an earlier one
    pages_partly_read: int = 0  # they have text, but some of their lines were read too badly
    pages_sent: int = 0  # to a server, which answered
    pdfs_written: int = 0
    unreadable: dict[str, list[int]] = field(default_factory=dict)  # page numbers, by document
    # Numbers of pages
    rejected: dict[str, int] = field(default_factory=dict)  # by what was wrong with an answer
    waiting: dict[str, int] = field(default_factory=dict)  # for a later run to send, by why
    languages: dict[str, int] = field(default_factory=dict)
    left: dict[str, int] = field(default_factory=dict)  # for `route`'s lists, wholly or in part
    missing: dict[str, int] = field(default_factory=dict)  # by the package that they would use
    not_stored: str | None = None  # why the index lacks some of the text
    remembered: list[str] = field(default_factory=list)  # the earlier runs' options that applied
    forecast: Forecast | None = None  # of a dry run, which leaves all else empty

    def __str__(self) -> str:
        if self.forecast:
            return f"Pages to read: {self.forecast.pages_to_read:,}"
        unreadable = f", {self.pages_unreadable:,} unreadable" if self.pages_unreadable else ""
        return (
            f"Pages: {self.pages_read:,} read, {self.pages_unchanged:,} unchanged, "
            f"{self.pages_failed:,} failed{unreadable}"
        )

    def about_hard_pages(self) -> Iterator[str]:
        """Yield the summary's lines on pages that were sent on, or read too badly."""
        if self.pages_sent:
            yield f"Pages sent to a server: {self.pages_sent:,}"
        for problem, pages in self.rejected.items():
            yield f"Pages whose second reading was not used, as {problem}: {pages:,}"
        for reason, pages in self.waiting.items():
            yield f"Pages that wait for a later run, as {reason}: {pages:,}"
        if self.pages_partly_read:
            yield f"Pages with some lines read too badly to publish: {self.pages_partly_read:,}"
        if self.unreadable:
            yield "Unreadable pages, which `scriptid query --unreadable` lists in full:"
        for document, numbers in islice(self.unreadable.items(), NAMES_SHOWN):
            more = " and more" if len(numbers) > NAMES_SHOWN else ""
            noun = "pages" if len(numbers) > 1 else "page"
            yield f"  {document}: {noun} {', '.join(map(str, numbers[:NAMES_SHOWN]))}{more}"


def _is_probability(value: object) -> bool:
    try:
        return 0 <= float(str(value)) <= 1
    except ValueError:
        return False


def split(names: Names | None) -> tuple[str, ...]:
    """Return the names in a list, or in text that parts them with commas or plus signs."""
    parts = (part.strip() for name in listed(names) for part in name.replace("+", ",").split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def advice(missing: Collection[str]) -> str:
    """Say how to install what engines lack. A name with no space in it is a package's."""
    packages = " ".join(sorted(name for name in missing if " " not in name))
    steps = [f"Install {name}." for name in sorted(missing) if " " in name]
    return " ".join([*steps, *([f"On Debian: apt install {packages}"] if packages else [])])
