"""The records that describe a page, its regions and their boxes, and the protocol of a scan."""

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
# An upright box: x, y, width and height in pixels. It is a plain tuple and not a named one, because
# its `repr` is hashed into the keys under which OCR text is stored.
Box = tuple[int, int, int, int]

ROTATIONS = (0, 90, 180, 270)  # degrees clockwise from upright
# Two boxes are taken for the same line of text if their intersection over union is at least this.
SAME_LINE = 0.5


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

        The size is whichever is cheapest to decode, so the caller must take the width and the
        height from the array. The pixels are square even where the file's are not.
        """


@dataclass(frozen=True, slots=True)
class Share:
    """The fraction of a page's total line length that is in one script."""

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
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height


@dataclass(frozen=True, slots=True)
class Analysis:
    """All that a model finds on one page."""

    rotation: int
    script: str
    confidence: float
    scripts: tuple[Share, ...]
    regions: tuple[Region, ...]
    segmentation: bytes = b""  # the packed lines, which a model with the same segmenter can reuse
    handwritten_confidence: float | None = None
    sample: bytes = b""  # a few windows of its lines, on which another model can be tried

    @property
    def handwritten(self) -> bool:
        """Whether the page's handwritten lines are longer in total than its printed ones."""
        balance = 0
        for region in self.regions:
            if region.level == "line":
                length = max(region.width, region.height)
                balance += length if region.handwritten else -length
        return balance > 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """One page's record. A failed page has only the fields that name it, and its `error`."""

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
    handwritten: bool | None = None  # whether most of its line length is handwritten
    handwritten_confidence: float | None = None  # the probability that `handwritten` is right
    model: str | None = None
    corrected: bool = False
    regions: tuple[Region, ...] = ()


def overlap(a: Sequence[int], b: Sequence[int]) -> int:
    """Return the area that two boxes share. Each is x, y, width and height."""
    a_x, a_y, a_width, a_height = a
    b_x, b_y, b_width, b_height = b
    across = min(a_x + a_width, b_x + b_width) - max(a_x, b_x)
    down = min(a_y + a_height, b_y + b_height) - max(a_y, b_y)
    return max(across, 0) * max(down, 0)


def intersection_over_union(a: Sequence[int], b: Sequence[int]) -> float:
    """Return how alike two boxes are, from 0 if they do not touch to 1 if they are equal."""
    _, _, a_width, a_height = a
    _, _, b_width, b_height = b
    shared = overlap(a, b)
    union = a_width * a_height + b_width * b_height - shared
    return shared / max(union, 1)


def fields_of(record: Any) -> dict[str, Any]:
    """Return the fields of a dataclass with slots, without the deep copy that `asdict` makes."""
    return {name: getattr(record, name) for name in record.__slots__}
