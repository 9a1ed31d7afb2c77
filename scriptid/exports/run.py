"""Writes an index in the formats that library systems take in."""

from dataclasses import dataclass
from typing import Literal

from scriptid.archive import OutputFolder
from scriptid.errors import UsageError
from scriptid.exports.formats.alto import alto
from scriptid.exports.formats.hocr import hocr
from scriptid.exports.formats.iiif import annotations
from scriptid.exports.formats.mods import mods
from scriptid.exports.formats.page_xml import page_xml
from scriptid.exports.pages import Patterns, folder_of, indexed_pages, stem_of
from scriptid.index.manifest import open_index
from scriptid.index.queries.rows import stream
from scriptid.pipeline.sources import archive_of
from scriptid.storage.store import Location

WRITERS = {
    "page": (page_xml, "xml"),
    "alto": (alto, "xml"),
    "hocr": (hocr, "hocr"),
    "iiif": (annotations, "json"),
}


@dataclass
class Exported:
    files: int = 0
    pages_failed: int = 0  # which have no file


def export(
    index: Location,
    out: Location,
    *,
    format: Literal["page", "alto", "hocr", "mods", "iiif"],
    document: Patterns = None,
) -> Exported:
    """Write `DOCUMENT/PAGE.xml` or the like, or `DOCUMENT/mods.xml`, in the new folder `out`."""
    if format not in (*WRITERS, "mods"):
        raise UsageError(f"There is no format {format!r}. Use {', '.join(WRITERS)} or mods.")
    store, manifest = open_index(index)
    (folder := OutputFolder(out)).require_empty()
    done = Exported()
    if format == "mods":
        with stream(index, level="document", document=document) as batches:
            for row in (row for batch in batches for row in batch.to_pylist()):
                folder.write(f"{folder_of(row['document'])}mods.xml", mods(row))
                done.files += 1
        return done
    (write, ending), archive = WRITERS[format], archive_of(manifest)
    for found in indexed_pages(store, document):
        if found.page.status == "failed":
            done.pages_failed += 1
        else:
            folder.write(
                f"{stem_of(found.page)}.{ending}", write(found.page, found.blocks(), archive)
            )
            done.files += 1
    return done
