import os
from collections.abc import Iterator

from scriptid.archive.names import BOOKS, IMAGES, join, name_of, natural, suffix_of
from scriptid.archive.references import Archive, Document, File, Skipped


def discover(archive: Archive) -> Iterator[Document | Skipped]:
    """Yield the archive's documents as the listing reaches them. A listing error raises."""
    if archive.url != archive.base:
        yield Document(name_of(archive.url), "plain", (_file(archive, name_of(archive.url)),))
        return
    folders = [""]
    while folders:
        folder, images = folders.pop(), []
        for entry in sorted(os.scandir(archive.url_of(folder)), key=lambda e: natural(e.name)):
            path = join(folder, entry.name)
            if entry.is_dir():
                folders += [path] * (entry.path not in archive.ignore)
            elif suffix_of(path) in IMAGES:
                images.append(_file(archive, path))
            elif suffix_of(path) in BOOKS:
                yield Document(path, "plain", (_file(archive, path),))
            else:
                yield Skipped(path, "not a page image or container")
        if images:
            yield Document(folder or ".", "plain", tuple(images))


def _file(archive: Archive, path: str) -> File:
    stat = os.stat(archive.url_of(path))
    return File(path, stat.st_size, f"{stat.st_size}-{stat.st_mtime_ns}")
