"""A picture of a few lines in each script, cut from the archive's own scans."""

import io
import logging
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from statistics import median
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from scriptid.archive import Archive, Raster
from scriptid.errors import StorageDown
from scriptid.exports.geometry import page_size
from scriptid.exports.opening import PAGE_ERRORS, scan_or_raise, with_scans
from scriptid.exports.pages import IndexedPage, each_page, load_labels
from scriptid.index.queries.filters import SURE
from scriptid.records import Page, Region
from scriptid.reporting.figures import Writing
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)

# Of a picture, in pixels
WIDTH = 480
HEIGHT = 320
LINE_HEIGHTS_ACROSS = 13  # the width of the text that it shows
JPEG_QUALITY = 72
_JUST_INSIDE = 1 - 1e-6  # Pillow refuses a box that rounding has pushed past the image's edge


@dataclass(frozen=True)
class Specimen:
    page: Page
    url: str  # a data URL, which holds the picture itself


def make_specimens(store: Store, archive: Archive, shards: Mapping[Writing, int]) -> list[Specimen]:
    """Return a picture of each kind of writing, from the best page in the shard given for it.

    One whose scan cannot be read or has changed is left out, so a report needs no archive.
    """
    load_shard = lru_cache(1)(partial(load_labels, store, documents=None))
    best_pages = (_best_page(load_shard(shard), *writing) for writing, shard in shards.items())
    specimens = []
    with suppress(StorageDown):
        for indexed, scan in with_scans(archive, filter(None, best_pages)):
            try:
                picture = _cut_out(indexed, scan_or_raise(scan))
                specimens.append(Specimen(indexed.page, _data_url(picture)))
            except PAGE_ERRORS as error:
                logger.info("No picture of %s: %s", indexed.page.source, error)
    return specimens


def _best_page(shard: pa.Table, script: str, handwritten: bool) -> IndexedPage | None:
    """Return a page that is sure in script and writing, with the fewest other scripts."""
    is_of_kind = (pc.field("script") == script) & (pc.field("handwritten") == handwritten)
    candidates = shard.filter(is_of_kind)
    rows = candidates.select(["confidence", "handwritten_confidence", "scripts"]).to_pylist()

    def merit(row: dict[str, Any]) -> tuple[bool, int, float]:
        sureness = min(row["confidence"], row["handwritten_confidence"] or 1)
        return sureness >= SURE, -len(row["scripts"]), sureness

    best = max(rows, key=merit, default=None)
    return next(each_page(candidates.slice(rows.index(best), 1))) if best else None


def _cut_out(indexed: IndexedPage, scan: Raster) -> Image.Image:
    """Return a picture of the middle of a page's main text, upright."""
    page_width, page_height = page_size(indexed.page)
    middle_x, middle_y, wanted_width = _focus(indexed)
    rotation = indexed.page.rotation or 0
    # The picture is cut from the scan as it is stored, and turned afterwards.
    picture_width, picture_height = (HEIGHT, WIDTH) if rotation % 180 else (WIDTH, HEIGHT)
    # The page's pixels for each of the picture's, such that the cut fits on the page
    reduction = min(wanted_width / WIDTH, page_width / picture_width, page_height / picture_height)
    width = picture_width * reduction
    height = picture_height * reduction
    left = max(min(middle_x - width / 2, page_width - width), 0)
    top = max(min(middle_y - height / 2, page_height - height), 0)

    image = scan.image(min(1 / reduction, 1)).convert("RGB")
    scale = min(image.width / page_width, image.height / page_height) * _JUST_INSIDE
    box = left * scale, top * scale, (left + width) * scale, (top + height) * scale
    picture = image.resize((picture_width, picture_height), Image.Resampling.LANCZOS, box)
    return picture.rotate(rotation, expand=True)


def _focus(indexed: IndexedPage) -> tuple[float, float, float]:
    """Return x and y of the point to show, and the width to show around it, in the page's pixels.

    That is the middle of the block with the most text in the page's script, or else the whole page.
    """
    blocks = [
        [line.region for line in block.children if line.region.script == indexed.page.script]
        for block in indexed.blocks()
    ]
    lines = max(blocks, key=_total_length, default=[])
    if not lines:
        width, height = page_size(indexed.page)
        return width / 2, height / 2, max(width, height)
    middle_x = median(line.x + line.width / 2 for line in lines)
    middle_y = median(line.y + line.height / 2 for line in lines)
    line_height = median(min(line.width, line.height) for line in lines)
    return middle_x, middle_y, LINE_HEIGHTS_ACROSS * max(line_height, 1)


def _total_length(lines: list[Region]) -> int:
    return sum(max(line.width, line.height) for line in lines)


def _data_url(image: Image.Image) -> str:
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=JPEG_QUALITY)
    return f"data:image/jpeg;base64,{b64encode(jpeg.getvalue()).decode()}"
