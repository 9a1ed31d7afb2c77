"""Thumbnails and tiles of an index's pages. No other file can be asked for.

The viewer zooms through levels. At level 0 a page is one tile, and each further level doubles its
size, up to the top level, which is the scan's own.
"""

import io
import threading
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log2
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Response
from PIL import Image

from scriptid.archive import Raster
from scriptid.errors import ScriptidError
from scriptid.explorer.database import Row, is_one_of
from scriptid.explorer.site import CurrentSite, NotFound, Site
from scriptid.exports.opening import ScanChanged, open_scans
from scriptid.index.answers import pages_sql
from scriptid.index.manifest import Manifest
from scriptid.index.schema import PLACE
from scriptid.limits import LARGE_PAGE_PIXELS
from scriptid.pipeline.sources import archive_of, ref_of

router = APIRouter(prefix="/images/{shard}/{page_id}/{content}")

THUMBNAIL_SIDE = 400  # pixels
TILE_SIDE = 1600
JPEG_QUALITY = 85
LEVELS_KEPT = 4  # decoded pictures that stay in memory, since each gives several tiles
NO_DIGEST = "-"  # stands in an address for the digest, in an index that has none yet
# A screen of large scans would otherwise fill the memory, and PDFium serves only one thread.
_one_at_a_time = threading.Lock()

SmallNumber = Annotated[int, Path(ge=0, lt=100_000)]


@dataclass(frozen=True)
class ScanAddress:
    """The start of every address here, which names a page and the scan that it should have."""

    shard: SmallNumber
    page_id: str
    content: str  # the scan's digest


AskedScan = Annotated[ScanAddress, Depends()]


def tiling(page: Row) -> Row:
    """Return what the viewer needs to ask for a page's tiles."""
    address = f"images/{page['shard']}/{page['page_id']}/{page['content'] or NO_DIGEST}"
    return {"address": address, "size": TILE_SIDE, "top": _top_level(page["width"], page["height"])}


@router.get("/thumbnail")
def thumbnail(
    site: CurrentSite, address: AskedScan, rotation: Literal["0", "90", "180", "270"] = "0"
) -> Response:
    """Return a small picture of a page, turned upright from the `rotation` that it is stored in."""
    with _one_at_a_time:
        scan = _open(site, address)
        picture = _scaled(scan, min(THUMBNAIL_SIDE / max(scan.width, scan.height), 1))
    return _jpeg(picture.rotate(int(rotation), expand=True), address)


@router.get("/{level}/{column}/{row}")
def tile(
    site: CurrentSite, address: AskedScan, level: SmallNumber, column: SmallNumber, row: SmallNumber
) -> Response:
    """Return one square of a page at a level of zoom. Columns and rows count from 0."""
    with _one_at_a_time:
        picture = _picture_at_level(site, address, level)
    left = column * TILE_SIDE
    top = row * TILE_SIDE
    if left >= picture.width or top >= picture.height:
        raise NotFound("The page has no such tile.")
    right = min(left + TILE_SIDE, picture.width)
    bottom = min(top + TILE_SIDE, picture.height)
    return _jpeg(picture.crop((left, top, right, bottom)), address)


def _top_level(width: int, height: int) -> int:
    """Return how often a page must be halved to fit on one tile."""
    return max(ceil(log2(max(width, height) / TILE_SIDE)), 0)


@lru_cache(LEVELS_KEPT)
def _picture_at_level(site: Site, address: ScanAddress, level: int) -> Image.Image:
    scan = _open(site, address)
    halvings = max(_top_level(scan.width, scan.height) - level, 0)
    return _scaled(scan, 1 / 2**halvings)


def _scaled(scan: Raster, scale: float) -> Image.Image:
    """Return a scan at exactly this scale, in a mode that JPEG can hold.

    A very large picture, such as a wall map's, is gray, which takes a quarter of the memory.
    """
    width = ceil(scan.width * scale)
    height = ceil(scan.height * scale)
    is_large = width * height > LARGE_PAGE_PIXELS
    picture = Image.fromarray(scan.pixels(scale)) if is_large else scan.image(scale)
    if picture.mode == "1":
        picture = picture.convert("L")
    if picture.size != (width, height):
        picture = picture.resize((width, height), reducing_gap=2)
    return picture


def _open(site: Site, address: ScanAddress) -> Raster:
    """Open a page's scan, provided that the address, the index and the archive all agree on it."""
    places = site.rows(f"""
        SELECT {", ".join(PLACE.names)}, NULL AS error, content
        FROM {pages_sql(site.store, [address.shard])} WHERE {is_one_of("page_id", address.page_id)}
    """)
    if not places or address.content not in (NO_DIGEST, places[0]["content"]):
        raise NotFound("The index no longer has this scan under this name. Reload the page.")
    [place] = places
    archive = archive_of(Manifest.load(site.store))
    [scan] = open_scans(archive, [(ref_of(place), place["content"])])
    if isinstance(scan, ScanChanged):
        raise ScriptidError(
            f"{place['source']} has changed since it was indexed, so its labels are for another "
            "scan. Run `scriptid index`."
        )
    if isinstance(scan, Exception):
        raise ScriptidError(f"{place['source']} cannot be shown: {scan}")
    return scan


def _jpeg(picture: Image.Image, address: ScanAddress) -> Response:
    """Answer with a picture. The browser may keep it if its address names the scan's digest."""
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=JPEG_QUALITY)
    caching = "no-store" if address.content == NO_DIGEST else "private, max-age=3600"
    return Response(file.getvalue(), media_type="image/jpeg", headers={"Cache-Control": caching})
