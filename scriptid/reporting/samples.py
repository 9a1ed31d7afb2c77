"""A picture of a few lines in each script."""

import io
import logging
from base64 import b64encode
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
from scriptid.exports.images import PAGE_ERRORS, with_scans
from scriptid.exports.pages import Indexed, each_page, pages_without_text
from scriptid.index.queries.filters import SURE
from scriptid.records import Page
from scriptid.storage.store import Store

log = logging.getLogger(__name__)
SIZE = 480, 320  # pixels
LINES_ACROSS = 13  # a picture is as wide as so many lines are high
JPEG_QUALITY = 72


@dataclass(frozen=True)
class Sample:
    page: Page
    url: str  # holds the picture itself


def samples(store: Store, archive: Archive, kinds: dict[tuple[str, bool], int]) -> list[Sample]:
    """Return one for each script and way of writing, from its shard, if the scan can be read."""
    load = lru_cache(1)(partial(pages_without_text, store, documents=None))
    pages = filter(None, (_best_page(load(shard), *kind) for kind, shard in kinds.items()))
    found = []
    with suppress(StorageDown):
        for one, scan in with_scans(archive, pages, lambda one: (one.page, one.ref)):
            try:
                if isinstance(scan, Exception):
                    raise scan
                found.append(Sample(one.page, _data_url(_detail(one, scan))))
            except PAGE_ERRORS as error:
                log.info("No picture of %s: %s", one.page.source, error)
    return found


def _best_page(shard: pa.Table, script: str, handwritten: bool) -> Indexed | None:
    """Return a page that is sure in script and writing, with the fewest other scripts."""
    own = shard.filter((pc.field("script") == script) & (pc.field("handwritten") == handwritten))
    rows = own.select(["confidence", "handwritten_confidence", "scripts"]).to_pylist()

    def merit(row: dict[str, Any]) -> tuple[bool, int, float]:
        sureness = min(row["confidence"], row["handwritten_confidence"] or 1)
        return sureness >= SURE, -len(row["scripts"]), sureness

    best = max(rows, key=merit, default=None)
    return next(each_page(own.slice(rows.index(best), 1))) if best else None


def _detail(found: Indexed, scan: Raster) -> Image.Image:
    """Cut out the middle of the page's main text, upright."""
    blocks = [
        [line.region for line in block.children if line.region.script == found.page.script]
        for block in found.blocks()
    ]
    lines = max(blocks, key=lambda own: sum(max(r.width, r.height) for r in own), default=[])
    full = found.page.width or 1, found.page.height or 1
    x, y, width = full[0] / 2, full[1] / 2, float(max(full))
    if lines:
        x, y = median(r.x + r.width / 2 for r in lines), median(r.y + r.height / 2 for r in lines)
        width = LINES_ACROSS * max(median(min(r.width, r.height) for r in lines), 1)
    rotation = found.page.rotation or 0
    size = SIZE[::-1] if rotation % 180 else SIZE
    zoom = min(width / SIZE[0], full[0] / size[0], full[1] / size[1])
    across, down = size[0] * zoom, size[1] * zoom
    left = max(min(x - across / 2, full[0] - across), 0)
    top = max(min(y - down / 2, full[1] - down), 0)
    image = scan.image(min(1 / zoom, 1)).convert("RGB")
    scale = min(image.width / full[0], image.height / full[1]) * (1 - 1e-6)
    box = left * scale, top * scale, (left + across) * scale, (top + down) * scale
    return image.resize(size, Image.Resampling.LANCZOS, box).rotate(rotation, expand=True)


def _data_url(image: Image.Image) -> str:
    image.save(sink := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return f"data:image/jpeg;base64,{b64encode(sink.getvalue()).decode()}"
