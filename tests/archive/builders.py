"""Small archives for tests. Each page is one even shade, so that its pixels say which it is."""

import io
import os
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image

from scriptid.archive import Archive, Document, PageRef, Skipped, discover, expand, read
from scriptid.errors import ScriptidError, Unavailable

needs_djvulibre = pytest.mark.skipif(
    not shutil.which("ddjvu") and not os.environ.get("CI"), reason="DjVuLibre is not installed"
)


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def page(shade, format="PNG", size=(120, 160)):
    return saved(Image.new("L", size, shade), format)


def pages(*shades, format="TIFF"):
    first, *others = (Image.new("L", (120, 160), shade) for shade in shades)
    return saved(first, format, save_all=True, append_images=others)


def noise(size, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, size[::-1], np.uint8))


def corner(size=(120, 160)):
    """A white page whose top left quarter is black."""
    image = Image.new("L", size, 255)
    image.paste(0, (0, 0, size[0] // 2, size[1] // 2))
    return image


def zipped(files, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as pack:
        for name, data in files.items():
            pack.writestr(name, data)
    return buffer.getvalue()


def tarred(files, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as pack:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            pack.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def write(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return root


def mets(groups, divisions, head=""):
    """`groups` maps a use to its links. Each division is its attributes and its links' number."""
    files = "".join(
        f'<fileGrp USE="{use}">'
        + "".join(
            f'<file ID="{use}{number}"><FLocat xlink:href="{href}"/></file>'
            for number, href in enumerate(hrefs)
        )
        + "</fileGrp>"
        for use, hrefs in groups.items()
    )
    chart = "".join(
        f"<div {attributes}>"
        + "".join(f'<fptr FILEID="{use}{number}"/>' for use in groups)
        + "</div>"
        for attributes, number in divisions
    )
    return (
        '<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"{head}<fileSec>{files}</fileSec>"
        f'<structMap TYPE="PHYSICAL"><div>{chart}</div></structMap></mets>'
    )


def shade_of(scan):
    """Return a page's mean shade to the nearest ten, or the error that it meets."""
    if isinstance(scan, Exception):
        return scan
    try:
        return int(round(scan.pixels(0.5).mean(), -1))
    except ScriptidError as error:
        return error


class Survey:
    """All that the three steps find in an archive."""

    def __init__(self, place, **options):
        self.archive = Archive.at(place, **options)
        found = list(discover(self.archive))
        self.documents = [each for each in found if isinstance(each, Document)]
        self.away = {}
        for document in self.documents:
            try:
                found += expand(self.archive, document)
            except Unavailable as error:
                self.away[document.path] = error
        self.pages = [each for each in found if isinstance(each, PageRef)]
        self.skipped = {each.source: each.reason for each in found if isinstance(each, Skipped)}
        self.hidden = [e.hides for e in found if isinstance(e, Skipped) and e.hides is not None]
        assert len({each.key for each in self.pages}) == len(self.pages)
        assert len({(each.document, each.page) for each in self.pages}) == len(self.pages)
        assert len({each.path for each in self.documents}) == len(self.documents)

    def column(self, *names):
        rows = [tuple(getattr(each, name) for name in names) for each in self.pages]
        return rows if len(names) > 1 else [row[0] for row in rows]

    def shades(self):
        return [shade_of(scan) for _, scan in read(self.archive, self.pages)]


def assert_shows(scan, expected, scale=1):
    assert (scan.width, scan.height) == expected.size
    pixels = scan.pixels(scale)
    assert pixels.dtype == np.uint8
    assert pixels.shape[0] >= scan.height * scale and pixels.shape[1] >= scan.width * scale
    reference = np.asarray(expected.resize(pixels.shape[::-1], Image.Resampling.BOX))
    assert np.abs(pixels.astype(int) - reference).mean() < 12
