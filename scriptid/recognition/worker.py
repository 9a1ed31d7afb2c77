"""What a worker does for `scriptid ocr`: read pages, and write their text and hOCR."""

import re
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import groupby

from scriptid.archive import Archive, PageRef, Unavailable, read
from scriptid.execution import allow
from scriptid.exports.content import Node, PageContent
from scriptid.exports.formats.hocr import hocr
from scriptid.exports.paths import folder_of
from scriptid.recognition.engines import ENGINES, Word
from scriptid.recognition.passages import Passage, around
from scriptid.recognition.upright import Cut
from scriptid.records import Page, Scan
from scriptid.storage import OutputFolder

# Tesseract makes a word of nearly every Chinese or Japanese character.
_FALSE_SPACE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef]) (?=[\u3000-\u9fff\uff00-\uffef])")


@dataclass(frozen=True)
class Task:
    page: Page
    ref: PageRef
    passages: tuple[Passage, ...]

    @property
    def stamp(self) -> bytes:
        """The end of its hOCR file, which is written last, and so marks the page as done."""
        passages = [(p.route.engine, p.route.model, p.lines) for p in self.passages]
        work = ascii((self.ref.key, self.ref.version, passages))
        return f"<!-- {sha256(work.encode()).hexdigest()[:32]} -->\n".encode()


def read_pages(
    out: str, timeout: float, archive: Archive, tasks: Sequence[Task]
) -> Generator[bool, None, None]:
    """Yield for each page whether it had to be read."""
    folder = OutputFolder(out)
    for task in tasks:
        allow(timeout * (1 + len({passage.route for passage in task.passages})))
        stem = f"{folder_of(task.page.document)}{task.page.page:04}"
        if is_due := not (folder.read(f"{stem}.hocr") or b"").endswith(task.stamp):
            blocks = _recognise(task, archive, timeout) if task.passages else []
            folder.write(f"{stem}.txt", "\n".join(filter(None, map(_text, blocks))).encode())
            content = PageContent(task.page, blocks, archive.url_of(task.page.source))
            folder.write(f"{stem}.hocr", hocr(content) + task.stamp)
        yield is_due


def _recognise(task: Task, archive: Archive, timeout: float) -> list[Node]:
    with closing(read(archive, [task.ref])) as opened:
        scan: Scan | Exception = next(opened)[1]
    if isinstance(scan, Exception):
        raise scan
    if (size := (scan.width, scan.height)) != (task.page.width, task.page.height):
        raise Unavailable("the page has changed since it was indexed: run `scriptid index`")
    pixels, jobs = scan.pixels(1), defaultdict(list)
    blocks = [Node(passage.region) for passage in task.passages]
    for passage, block in zip(task.passages, blocks, strict=True):
        if passage.route.engine in ENGINES:
            route = replace(passage.route, vertical=block.region.direction == "ttb")
            jobs[route].append((block, Cut.of(passage, pixels, size)))
    for route, own in jobs.items():
        answers = ENGINES[route.engine].read([cut.image for _, cut in own], route, timeout)
        for (block, cut), words in zip(own, answers, strict=True):
            for _, line in groupby(words, lambda word: word.line):
                nodes = [_word(block, word, cut.on_page(word.box, size)) for word in line]
                region = around(tuple(node.region for node in nodes))
                region = replace(region, level="line", confidence=block.region.confidence)
                block.children.append(Node(region, nodes))
    return blocks


def _word(block: Node, word: Word, box: dict[str, int]) -> Node:
    region = replace(block.region, level="word", confidence=word.confidence, **box)  # type: ignore[arg-type]
    return Node(region, text=word.text, confidence=word.confidence, space_after=True)


def _text(block: Node) -> str:
    lines = (" ".join(word.text for word in line.children) + "\n" for line in block.children)
    return _FALSE_SPACE.sub("", "".join(lines))
