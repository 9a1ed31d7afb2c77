"""Walks a tree, and lets the layouts make documents of each folder."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace

from scriptid.archive import layouts, reasons
from scriptid.archive.layouts.trees import Folder, Tree
from scriptid.archive.references import Discovered, Document, File, Skipped
from scriptid.errors import StorageDown, Unavailable
from scriptid.patterns import may_match_inside
from scriptid.storage.prefetch import THREADS, thread_pool

_Visit = tuple[Folder, list[Document]]  # what the layouts left of a folder, and what they made


def walk(tree: Tree) -> Iterator[Discovered]:
    """Yield the documents and skipped files of every folder in a tree, depth first.

    Remote folders are listed several at a time, since each costs a request.
    """
    include = tree.opener.archive.include
    waiting: list[tuple[str, str | None]] = [(tree.root, None)]  # each path, with its bag
    started: deque[Future[_Visit]] = deque()
    with thread_pool() as pool:
        while waiting or started:
            if tree.remote:
                while waiting and len(started) < THREADS:
                    started.append(pool.submit(_visit, tree, *waiting.pop()))
                folder, documents = started.popleft().result()
            else:
                folder, documents = _visit(tree, *waiting.pop())
            yield from documents
            yield from folder.skipped
            for path in reversed(folder.folders):
                if not include or may_match_inside(path, include):
                    waiting.append((path, folder.bag))
                else:
                    yield Skipped(path, reasons.NOT_INCLUDED)


def claim_documents(folder: Folder, tree: Tree) -> list[Document]:
    """Pass a folder through all layouts. A document with no item of its own gets its bag's."""
    documents = [document for claim in layouts.CLAIMS for document in claim(folder, tree)]
    return [replace(document, item=document.item or folder.bag) for document in documents]


def _visit(tree: Tree, path: str, bag: str | None) -> _Visit:
    """List one folder and claim its documents. A subfolder that cannot be listed is reported."""
    try:
        folder = tree.folder(path)
        folder.bag = bag
        return folder, claim_documents(folder, tree)
    except Unavailable as error:
        if isinstance(error, StorageDown) or path == tree.root:
            raise
        unseen = Folder(path, url=path, skipped=[Skipped.unseen(path, error)])
        return unseen, [Document.failed(File(path, size=0, version=""), error, item=bag)]
