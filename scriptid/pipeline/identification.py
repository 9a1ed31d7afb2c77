"""Labels single files, with no cluster and no index."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import cast

import numpy as np
from PIL import Image

from scriptid.archive import PageRef, parts_of, scan_of_image
from scriptid.archive.reading.pages import Opened
from scriptid.archive.reading.single_file import PageBatch
from scriptid.errors import ScriptidError, UsageError, cause_of
from scriptid.execution.forks import forked_map
from scriptid.models import Model, load_model
from scriptid.pipeline.stages.pages import failed_page, label_page
from scriptid.records import Page
from scriptid.scripts import parse_scripts
from scriptid.storage import OutputFolder
from scriptid.storage.web import RATE

Location = str | os.PathLike[str]  # as in `storage.store`, which is slower to import
Source = Location | np.ndarray | Image.Image
_Labelled = tuple[Page, bytes | None]  # a page's record, and its picture if one was asked for

PAGES_PER_PART = 4  # of a file with many pages, that one worker takes at a time
IN_MEMORY = "<image>"  # the `source` and `document` of an array or a Pillow image
# Characters kept of a file's name: at four bytes each, a picture's name stays under 255 bytes.
NAME_LENGTH = 56


def identify(
    files: Source | Iterable[Source],
    *,
    model: Location | Model = "default",
    expect: str | Iterable[str] = (),
    words: bool = False,
    draw: Location | None = None,
    workers: int = 1,
) -> Iterator[Page]:
    """Yield a record for each page of some paths, URLs, arrays or Pillow images.

    A page that cannot be read gets a failed record. An array is rows by columns, in gray, RGB or
    RGBA. `draw` names a folder that gets a picture of each page with its regions. With more
    than one of `workers`, pages are labelled in forks of this process, and still come in order.
    """
    if workers < 1:
        raise UsageError("--workers must be more than 0.")
    label = partial(
        _label_part,
        model=load_model(model),
        expect=parse_scripts(expect),
        words=words,
        with_picture=draw is not None,
    )
    gallery = _Gallery(os.fspath(draw)) if draw is not None else None

    is_one = isinstance(files, str | bytes | np.ndarray) or not isinstance(files, Iterable)
    sources = cast(Iterable[object], [files] if is_one else files)
    parts = (part for source in sources for part in _parts(source, workers))
    if workers == 1:
        results: Iterable[Iterable[_Labelled]] = map(label, parts)
    else:
        results = forked_map(lambda part: [*label(part)], parts, workers)
    for page, picture in chain.from_iterable(results):
        if gallery and picture:
            gallery.add(page, picture)
        yield page


def _parts(source: object, workers: int) -> Iterable[PageBatch]:
    """Cut a source into parts for the workers. A part is a function that opens some pages."""
    if isinstance(source, str | os.PathLike):
        pages = PAGES_PER_PART if workers > 1 else None
        return parts_of(os.fspath(source), pages, RATE / workers)
    return [partial(_in_memory, _as_image(source))]


def _in_memory(image: Image.Image) -> Iterator[Opened]:
    yield PageRef(document=IN_MEMORY, page=1, source=IN_MEMORY), scan_of_image(image)


def _label_part(
    part: PageBatch, *, model: Model, expect: tuple[str, ...], words: bool, with_picture: bool
) -> Iterator[_Labelled]:
    """Open and label the pages of one part. An error gives a failed record for its page."""
    analyse = partial(model.analyse, expect=expect, words=words)
    for ref, scan in part():
        try:
            page = label_page(ref, scan, analyse, model.fingerprint)[0]
        except Exception as error:
            page = failed_page(ref, cause_of(error))
        if with_picture and page.status == "ok" and not isinstance(scan, Exception):
            from scriptid.vision.drawing import draw

            yield page, draw(scan, page)
        else:
            yield page, None


def _as_image(source: object) -> Image.Image:
    """Return an array or a Pillow image as an image, or say why it cannot be one."""
    if isinstance(source, Image.Image):
        return source
    if not isinstance(source, np.ndarray):
        raise UsageError(
            f"Cannot identify a {type(source).__name__}. "
            "Give a path, a URL, a NumPy array or a Pillow image."
        )
    array = source[..., 0] if source.shape[2:] == (1,) else source
    is_gray = array.ndim == 2
    is_colour = array.ndim == 3 and array.shape[2] in (3, 4)
    if not (is_gray or is_colour) or not array.size:
        raise UsageError(
            f"The array has the shape {source.shape}. Give (height, width) for gray, "
            "or (height, width, 3) for RGB, or (height, width, 4) for RGBA."
        )
    if array.dtype.name not in ({"uint8", "uint16", "bool"} if is_gray else {"uint8"}):
        raise UsageError(
            f"The array has the dtype {array.dtype}. Give uint8, with 0 for black and 255 for "
            "white. A gray page may also be uint16 or bool."
        )
    return Image.fromarray(array)


class _Gallery:
    """Writes the pictures for --draw into one folder.

    Each is named after its page's file, without folders or unsafe characters. Names that would
    clash, even in letter case only, get a number.
    """

    def __init__(self, folder: str) -> None:
        self.folder = OutputFolder(folder)
        self.taken: Counter[str] = Counter()

    def add(self, page: Page, picture: bytes) -> None:
        """Write a page's picture under a safe file name that no other page has taken."""
        plain = re.sub(r'[\x00-\x1f\\:*?"<>|]', "_", page.source.rpartition("/")[2])
        name = f"{plain[-NAME_LENGTH:]}-{page.page:04}"
        self.taken[name.casefold()] += 1
        if (count := self.taken[name.casefold()]) > 1:
            name += f"~{count}"
        try:
            self.folder.write(f"{name}.jpg", picture)
        except OSError as error:
            raise ScriptidError(
                f"Cannot write a picture to {self.folder.root} ({error}). "
                "Give --draw another folder."
            ) from error
