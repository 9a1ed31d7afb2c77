"""What a worker does for `scriptid ocr`: read pages, and write their text and hOCR."""

import re
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import groupby

import cv2

from scriptid.archive import Archive, OutputFolder, PageRef, Unavailable, read
from scriptid.execution.watchdog import watchdog
from scriptid.exports.formats.hocr import hocr
from scriptid.exports.pages import Node, stem_of
from scriptid.pipeline.stages.analysis import LONGEST_BATCH, Outcome
from scriptid.pipeline.stages.pages import cause_of
from scriptid.recognition.engines import tesseract
from scriptid.recognition.passages import Passage, around
from scriptid.recognition.upright import Cut
from scriptid.records import Page, Scan

UNCHANGED = "unchanged"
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


def read_batch(
    out: str, timeout: float, archive: Archive, tasks: Sequence[Task]
) -> Outcome[list[str | None]]:
    """Give for each page None if it was read, `UNCHANGED`, or else the cause of its failure."""
    cv2.setNumThreads(1)
    folder, started, results = OutputFolder(out), time.monotonic(), list[str | None]()
    models = tesseract.installed()
    with watchdog() as allow:
        for task in tasks:
            allow(timeout * (1 + len({passage.route for passage in task.passages})))
            stem = stem_of(task.page)
            if (folder.read(f"{stem}.hocr") or b"").endswith(task.stamp):
                results.append(UNCHANGED)
                continue
            try:
                blocks = _recognise(task, archive, models, timeout) if task.passages else []
            except Unavailable as error:
                return Outcome(results, len(results), time.monotonic() - started, error)
            except Exception as error:  # whatever one page provokes, it costs no other page
                results.append(cause_of(error))
                continue
            folder.write(f"{stem}.txt", "\n".join(filter(None, map(_text, blocks))).encode())
            folder.write(f"{stem}.hocr", hocr(task.page, blocks, archive) + task.stamp)
            results.append(None)
            if time.monotonic() > started + LONGEST_BATCH:
                break
    return Outcome(results, len(results), time.monotonic() - started)


def _recognise(task: Task, archive: Archive, models: frozenset[str], timeout: float) -> list[Node]:
    with closing(read(archive, [task.ref])) as opened:
        scan: Scan | Exception = next(opened)[1]
    if isinstance(scan, Exception):
        raise scan
    if (size := (scan.width, scan.height)) != (task.page.width, task.page.height):
        raise Unavailable("the page has changed since it was indexed: run `scriptid index`")
    pixels, jobs = scan.pixels(1), defaultdict(list)
    blocks = [Node(passage.region) for passage in task.passages]
    for passage, block in zip(task.passages, blocks, strict=True):
        if passage.route.engine == tesseract.ENGINE:
            model = tesseract.model_for(passage.route, models) or passage.route.model[0]
            jobs[model, block.region.direction == "ttb"].append(
                (block, Cut.of(passage, pixels, size))
            )
    for (model, is_vertical), own in jobs.items():
        answers = tesseract.read([cut.image for _, cut in own], model, is_vertical, timeout)
        for (block, cut), words in zip(own, answers, strict=True):
            for _, line in groupby(words, lambda word: word.line):
                nodes = [_word(block, word, cut.on_page(word.box, size)) for word in line]
                region = around(tuple(node.region for node in nodes))
                region = replace(region, level="line", confidence=block.region.confidence)
                block.children.append(Node(region, nodes))
    return blocks


def _word(block: Node, word: tesseract.Word, box: dict[str, int]) -> Node:
    region = replace(block.region, level="word", confidence=word.confidence, **box)  # type: ignore[arg-type]
    return Node(region, text=word.text)


def _text(block: Node) -> str:
    lines = (" ".join(word.text for word in line.children) + "\n" for line in block.children)
    return _FALSE_SPACE.sub("", "".join(lines))
