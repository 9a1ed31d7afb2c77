"""Pictures of an index's pages. No other file can be asked for."""

import threading
from contextlib import closing
from functools import lru_cache

import cv2
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import Archive, PageRef, read
from scriptid.errors import UsageError
from scriptid.index import shards
from scriptid.index.schema import PLACE, from_parquet
from scriptid.pipeline.sources import ref_of
from scriptid.storage.store import Store

SIDES = {"thumbnail": 320, "page": 1800}
_PLACES = pa.schema([*PLACE, ("current", pa.bool_()), ("error", pa.string())])
_ONE_AT_A_TIME = threading.Lock()  # a screen of large scans would otherwise fill the memory


def picture(store: Store, archive: Archive, shard: int, page_id: str, size: str) -> bytes:
    state = from_parquet(store.read(shards.file_name("state", shard)), _PLACES)
    rows = state.filter(pc.field("current") & (pc.field("page_id") == page_id)).to_pylist()
    if not rows:
        raise UsageError("The index has no such page.")
    return _jpeg(archive, ref_of(rows[0]), SIDES[size])


@lru_cache(256)
def _jpeg(archive: Archive, ref: PageRef, side: int) -> bytes:
    with _ONE_AT_A_TIME, closing(read(archive, [ref])) as opened:
        scan = next(opened)[1]
        if isinstance(scan, Exception):
            raise scan
        scale = min(side / max(scan.width, scan.height), 1)
        size = max(round(scan.width * scale), 1), max(round(scan.height * scale), 1)
        pixels = cv2.resize(scan.pixels(scale), size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()
