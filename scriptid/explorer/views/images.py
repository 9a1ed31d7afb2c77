"""Thumbnails and tiles of an index's pages. No other file can be asked for."""

import io
import threading
from contextlib import closing
from functools import lru_cache
from math import ceil, log2
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Response
from PIL import Image

from scriptid.archive import read
from scriptid.archive.decoding.raster import Raster
from scriptid.errors import ScriptidError
from scriptid.explorer.site import NotFound, Row, Site, TheSite, is_one_of
from scriptid.index.answers import pages_sql
from scriptid.index.manifest import Manifest
from scriptid.index.schema import PLACE
from scriptid.limits import LARGE_PAGE_PIXELS
from scriptid.pipeline.sources import archive_of, ref_of

router = APIRouter(prefix="/images/{shard}/{page_id}/{content}")

THUMBNAIL, TILE = 400, 1600  # pixels a side. A page's smallest level is one tile
UNREAD = "-"  # stands for the digest in an index that has none yet
# A screen of large scans would otherwise fill the memory, and PDFium serves only one thread.
_one_at_a_time = threading.Lock()

Small = Annotated[int, Path(ge=0, lt=100_000)]


def tiling(page: Row) -> Row:
    """Return what the viewer needs to ask for a page's tiles."""
    address = f"images/{page['shard']}/{page['page_id']}/{page['content'] or UNREAD}"
    return {"address": address, "size": TILE, "top": _top_level(page["width"], page["height"])}


@router.get("/thumbnail")
def thumbnail(
    site: TheSite,
    shard: Small,
    page_id: str,
    content: str,
    rotation: Literal["0", "90", "180", "270"] = "0",
) -> Response:
    with _one_at_a_time:
        scan = _open(site, shard, page_id, content)
        picture = _scaled(scan, min(THUMBNAIL / max(scan.width, scan.height), 1))
    return _jpeg(picture.rotate(int(rotation), expand=True), content)


@router.get("/{level}/{column}/{row}")
def tile(
    site: TheSite, shard: Small, page_id: str, content: str, level: Small, column: Small, row: Small
) -> Response:
    with _one_at_a_time:
        picture = _level(site, shard, page_id, content, level)
    left, top = column * TILE, row * TILE
    if left >= picture.width or top >= picture.height:
        raise NotFound("The page has no such tile.")
    box = left, top, min(left + TILE, picture.width), min(top + TILE, picture.height)
    return _jpeg(picture.crop(box), content)


def _top_level(width: int, height: int) -> int:
    return max(ceil(log2(max(width, height) / TILE)), 0)


@lru_cache(4)
def _level(site: Site, shard: int, page_id: str, content: str, level: int) -> Image.Image:
    scan = _open(site, shard, page_id, content)
    return _scaled(scan, min(2.0 ** (level - _top_level(scan.width, scan.height)), 1))


def _scaled(scan: Raster, scale: float) -> Image.Image:
    """A wall map at its full size is shown in gray, which takes a quarter of the memory."""
    size = ceil(scan.width * scale), ceil(scan.height * scale)
    is_large = size[0] * size[1] > LARGE_PAGE_PIXELS
    picture = Image.fromarray(scan.pixels(scale)) if is_large else scan.image(scale)
    picture = picture.convert("L") if picture.mode == "1" else picture
    return picture if picture.size == size else picture.resize(size, reducing_gap=2)


def _open(site: Site, shard: int, page_id: str, content: str) -> Raster:
    found = site.rows(f"""
        SELECT {", ".join(PLACE.names)}, NULL AS error, content
        FROM {pages_sql(site.store, [shard])} WHERE {is_one_of("page_id", page_id)}
    """)
    if not found or content not in (UNREAD, found[0]["content"]):
        raise NotFound("The index no longer has this scan under this name. Reload the page.")
    [place] = found
    with closing(read(archive_of(Manifest.load(site.store)), [ref_of(place)])) as opened:
        scan = next(opened)[1]
    if isinstance(scan, Exception):
        raise ScriptidError(f"{place['source']} cannot be shown: {scan}")
    if place["content"] not in (None, scan.digest):
        raise ScriptidError(
            f"{place['source']} has changed since it was indexed, so its labels are for another "
            "scan. Run `scriptid index`."
        )
    return scan


def _jpeg(picture: Image.Image, content: str) -> Response:
    """An address that names its scan's digest always gives the same picture."""
    picture.save(file := io.BytesIO(), "JPEG", quality=85)
    keep = "no-store" if content == UNREAD else "private, max-age=3600"
    return Response(file.getvalue(), media_type="image/jpeg", headers={"Cache-Control": keep})
