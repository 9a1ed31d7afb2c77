"""Labels single files, with no cluster and no index."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from PIL import Image

from scriptid.archive import PageRef, read_file, scan_of_image
from scriptid.errors import ScriptidError, Unavailable, UsageError
from scriptid.models import Model, load_model
from scriptid.pipeline.stages.pages import failed_page, label_page
from scriptid.records import Page, Scan
from scriptid.scripts import parse_scripts
from scriptid.storage import OutputFolder

Location = str | os.PathLike[str]
Source = Location | np.ndarray | Image.Image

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
) -> Iterator[Page]:
    """Yield a record for each page of some paths, URLs, arrays or Pillow images.

    A page that cannot be read gets a failed record. An array is rows by columns, in gray, RGB or
    RGBA. `draw` names a folder that gets a picture of each page with its regions.
    """
    loaded = load_model(model) if isinstance(model, str | os.PathLike) else model
    analyse = partial(loaded.analyse, expect=parse_scripts(expect), words=words)
    gallery = _Gallery(os.fspath(draw)) if draw is not None else None

    is_one = isinstance(files, str | bytes | np.ndarray) or not isinstance(files, Iterable)
    for source in [files] if is_one else files:  # type: ignore[union-attr]
        for ref, scan in _pages_of(source):
            try:
                page = label_page(ref, scan, analyse, loaded.fingerprint)[0]
            except Unavailable as error:
                page = failed_page(ref, str(error))
            if gallery and page.status == "ok" and not isinstance(scan, Exception):
                gallery.add(page, scan)
            yield page


def _pages_of(source: object) -> Iterator[tuple[PageRef, Scan | Exception]]:
    if not isinstance(source, str | os.PathLike):
        yield (
            PageRef(document=IN_MEMORY, page=1, source=IN_MEMORY),
            scan_of_image(_as_image(source)),
        )
        return
    name, count = os.fspath(source), 0
    try:
        for count, opened in enumerate(read_file(name), 1):  # noqa: B007
            yield opened
        if not count:
            raise ScriptidError("holds no pages")
    except ScriptidError as error:
        yield PageRef(document=name, page=count + 1, source=name), error


def _as_image(source: object) -> Image.Image:
    if isinstance(source, Image.Image):
        return source
    if not isinstance(source, np.ndarray):
        raise UsageError(
            f"Cannot identify a {type(source).__name__}. "
            "Give a path, a URL, a NumPy array or a Pillow image."
        )
    array = source[..., 0] if source.shape[2:] == (1,) else source
    if array.ndim < 2 or array.shape[2:] not in {(), (3,), (4,)} or not array.size:
        raise UsageError(
            f"The array has the shape {source.shape}. Give (height, width) for gray, "
            "or (height, width, 3) for RGB, or (height, width, 4) for RGBA."
        )
    if array.dtype.name not in ({"uint8", "uint16", "bool"} if array.ndim == 2 else {"uint8"}):
        raise UsageError(
            f"The array has the dtype {array.dtype}. Give uint8, with 0 for black and 255 for "
            "white. A gray page may also be uint16 or bool."
        )
    return Image.fromarray(array)


class _Gallery:
    """Writes pictures into one folder, under names that no source can steer or share."""

    def __init__(self, folder: str) -> None:
        self.folder = OutputFolder(folder)
        self.taken: Counter[str] = Counter()

    def add(self, page: Page, scan: Scan) -> None:
        from scriptid.vision.drawing import draw

        plain = re.sub(r'[\x00-\x1f\\:*?"<>|]', "_", page.source.rpartition("/")[2])
        name = f"{plain[-NAME_LENGTH:]}-{page.page:04}"
        self.taken[name.casefold()] += 1
        if (count := self.taken[name.casefold()]) > 1:
            name += f"~{count}"
        picture = draw(scan, page)
        try:
            self.folder.write(f"{name}.jpg", picture)
        except OSError as error:
            raise ScriptidError(
                f"Cannot write a picture to {self.folder.root} ({error}). "
                "Give --draw another folder."
            ) from error
