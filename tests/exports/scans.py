"""Scans in each form of storage, and their pages without an index."""

import io

import numpy as np
import pikepdf
from PIL import ExifTags, Image

from scriptid.archive import Archive, Document, PageRef, discover, expand, read
from scriptid.records import Page


def picture(mode="RGB", size=(240, 160)):
    """No turn or mirroring of it looks the same."""
    image = Image.new("RGB", size, "white")
    image.paste("navy", (16, 16, size[0] // 2, 48))
    image.paste("maroon", (16, 64, 48, size[1] - 16))
    return image.convert(mode, dither=Image.Dither.NONE)


def encoded(image, format, orientation=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Orientation] = orientation
    image.save(sink := io.BytesIO(), format, **options)
    return sink.getvalue()


def pdf_of(image, pages=1, rotate=0, crop=None, more=b""):
    """`more` is drawn over the image, and may use the font /F."""
    first = encoded(image, "PDF", save_all=True, append_images=[image] * (pages - 1))
    with pikepdf.open(io.BytesIO(first)) as pdf:
        font = pikepdf.Dictionary(Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1)
        font.BaseFont = pikepdf.Name.Helvetica
        for page in pdf.pages:
            page.Rotate, page.CropBox = rotate, crop or page.MediaBox
            page.add_resource(font, pikepdf.Name.Font, pikepdf.Name.F)
            page.contents_add(more)
        pdf.save(sink := io.BytesIO())
    return sink.getvalue()


def pages_in(folder):
    """Return the archive, and each page's record, reference and scan."""
    archive = Archive.at(folder)
    documents = [found for found in discover(archive) if isinstance(found, Document)]
    refs = [r for d in documents for r in expand(archive, d) if isinstance(r, PageRef)]
    pages = []
    for ref, scan in read(archive, refs):
        place = {"document": ref.document, "page": ref.page, "source": ref.source}
        pages.append((Page(**place, width=scan.width, height=scan.height), ref, scan))
    return archive, pages


def difference(image, other):
    """Return the mean difference in gray levels, at the first's size."""
    pair = image.convert("L"), other.convert("L").resize(image.size)
    return np.abs(np.subtract(*map(np.asarray, pair), dtype=int)).mean()
