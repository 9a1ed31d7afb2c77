"""What the product says about a page, and what it needs of one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Gray = NDArray[np.uint8]

Level = Literal["block", "line", "word"]
Direction = Literal["ltr", "rtl", "ttb"]
Points = tuple[tuple[int, int], ...]  # each is x and y, in the page's pixels


class Scan(Protocol):
    """An opened page, as a viewer shows it, whose pixels are decoded on demand.

    It may have a `medium`: "video" is known to be upright, and "ink" also to be handwritten.
    """

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def dpi(self) -> float | None: ...

    def pixels(self, scale: float) -> Gray:
        """Return the whole page in gray at `scale` of its full size (at most 1), or larger.

        The size is whichever is cheapest to decode, so the caller reads it off the array, for
        each axis. The pixels are square even where the file's are not.
        """


@dataclass(frozen=True, slots=True)
class Share:
    """A script's part of a page's line length."""

    script: str
    share: float


@dataclass(frozen=True, slots=True)
class Region:
    """A block, line or word, boxed in the page's pixels at full size."""

    level: Level
    x: int
    y: int
    width: int
    height: int
    angle: float  # degrees clockwise from upright: the region's rotation plus its skew
    script: str
    confidence: float
    handwritten: bool
    direction: Direction
    order: int  # place in reading among the page's regions of this level, from 0
    parent: int | None  # the `order` of the enclosing region, one level up
    baseline: Points | None = None  # of a line, from left to right as its letters stand
    polygon: Points | None = None  # around a line's ink

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.width, self.height


@dataclass(frozen=True, slots=True)
class Analysis:
    """All that a model finds on one page."""

    rotation: int
    script: str
    confidence: float
    scripts: tuple[Share, ...]
    regions: tuple[Region, ...]
    segmentation: bytes = b""  # its lines, in a form that a model with the same segmenter can reuse
    handwritten_confidence: float | None = None
    sample: bytes = b""  # a few windows of its lines, on which another model can be tried

    @property
    def handwritten(self) -> bool:
        """Whether most of its line length is."""
        lines = (region for region in self.regions if region.level == "line")
        return sum(max(r.width, r.height) * (1 if r.handwritten else -1) for r in lines) > 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """One page's record. A failed page has only its place and its `error`."""

    page_id: str | None = None
    document: str
    page: int
    item: str | None = None
    label: str | None = None
    canvas: str | None = None
    source: str
    time: float | None = None  # seconds into a video at which this frame's text appears
    until: float | None = None
    status: Literal["ok", "failed"] = "ok"
    error: str | None = None
    width: int | None = None
    height: int | None = None
    dpi: float | None = None
    rotation: int | None = None
    script: str | None = None
    confidence: float | None = None
    scripts: tuple[Share, ...] = ()
    handwritten: bool | None = None  # most of its line length is
    handwritten_confidence: float | None = None  # the probability that `handwritten` is right
    model: str | None = None
    corrected: bool = False
    regions: tuple[Region, ...] = ()


def overlap(a: Sequence[int], b: Sequence[int]) -> int:
    """Return the area that two boxes share. Each is x, y, width and height."""
    across, down = (min(a[n] + a[n + 2], b[n] + b[n + 2]) - max(a[n], b[n]) for n in (0, 1))
    return max(across, 0) * max(down, 0)


def fields_of(record: Any) -> dict[str, Any]:
    """Return a record's own fields, without the deep copy that `dataclasses.asdict` makes."""
    return {name: getattr(record, name) for name in record.__slots__}
