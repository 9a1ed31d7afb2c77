"""Walks a tree, and lets the layouts make documents of each folder."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace

from scriptid.archive import layouts
from scriptid.archive.layouts.trees import NOT_INCLUDED, Folder, Tree
from scriptid.archive.references import Document, File, Found, Skipped
from scriptid.errors import StorageDown, Unavailable
from scriptid.patterns import may_match_inside
from scriptid.storage.prefetch import THREADS, thread_pool

Visit = tuple[Folder, list[Document]]


def walk(tree: Tree, root: str) -> Iterator[Found]:
    """Go depth first. Remote folders are listed several at a time, since each costs a request."""
    waiting: list[tuple[str, str | None]] = [(root, None)]
    started: deque[Future[Visit]] = deque()
    with thread_pool() as pool:
        while waiting or started:
            while tree.remote and waiting and len(started) < THREADS:
                started.append(pool.submit(_visit, tree, *waiting.pop()))
            folder, documents = (
                started.popleft().result() if started else _visit(tree, *waiting.pop())
            )
            yield from documents
            yield from folder.skipped
            include = tree.opener.archive.include
            for path in reversed(folder.folders):
                if not include or may_match_inside(path, include):
                    waiting.append((path, folder.bag))
                else:
                    yield Skipped(path, NOT_INCLUDED)


def _visit(tree: Tree, path: str, bag: str | None) -> Visit:
    try:
        folder = tree.folder(path)
        folder.bag = bag
        return folder, claim(folder, tree)
    except Unavailable as error:
        if isinstance(error, StorageDown) or path == tree.root:
            raise
        unseen = Folder(path, path, skipped=[Skipped.unseen(path, error)])
        return unseen, [Document.failed(File(path, 0, ""), error, bag)]


def claim(folder: Folder, tree: Tree) -> list[Document]:
    documents = [document for layout in layouts.CLAIMS for document in layout(folder, tree)]
    return [replace(document, item=document.item or folder.bag) for document in documents]
