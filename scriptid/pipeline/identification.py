"""Labels single files, with no cluster and no index."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from scriptid.archive import OutputFolder, PageRef, Unavailable, read_file
from scriptid.errors import ScriptidError
from scriptid.pipeline.engine import Location, engine_name, load_engine
from scriptid.pipeline.stages.pages import failed_page, label_page
from scriptid.records import Page, Scan
from scriptid.scripts import parse_scripts

# Characters kept of a file's name: at four bytes each, a picture's name stays under 255 bytes.
NAME_LENGTH = 56


def identify(
    files: Location | Iterable[Location],
    *,
    model: Location = "default",
    expect: str | Iterable[str] = (),
    words: bool = False,
    draw: Location | None = None,
) -> Iterator[Page]:
    """Yield a record for each page of the files, failed pages included.

    `draw` names a folder that gets a picture of each page with its regions.
    """
    codes = parse_scripts(expect)
    engine = load_engine(engine_name())
    analyser = engine.model_from_files(engine.model_files(os.fspath(model)))
    analyse = partial(analyser.analyse, expect=codes, words=words)
    gallery = _Gallery(os.fspath(draw)) if draw is not None else None

    for file in [files] if isinstance(files, str | os.PathLike) else files:
        for ref, scan in _pages_of(os.fspath(file)):
            try:
                page = label_page(ref, scan, analyse, analyser.fingerprint)[0]
            except Unavailable as error:
                page = failed_page(ref, str(error))
            if gallery and page.status == "ok" and not isinstance(scan, Exception):
                gallery.add(page, scan)
            yield page


def _pages_of(file: str) -> Iterator[tuple[PageRef, Scan | Exception]]:
    count = 0
    try:
        for count, opened in enumerate(read_file(file), 1):  # noqa: B007
            yield opened
        if not count:
            raise ScriptidError("holds no pages")
    except ScriptidError as error:
        yield PageRef(document=file, page=count + 1, source=file), error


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
