"""What a page's file holds: its blocks, lines and words as a tree, with their text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scriptid.records import Page, Region, overlap
from scriptid.transcripts import TextLine, TextWord, Transcript

SURELY_SAME, LIKELY_SAME = 0.9, 0.3  # of two boxes, their intersection over their union


@dataclass(frozen=True)
class Node:
    region: Region
    children: list["Node"] = field(default_factory=list)  # in reading order
    text: str = ""  # of a line or word that OCR has read
    confidence: float | None = None  # of the text
    language: str | None = None  # ISO 639-3
    space_after: bool = False  # a space parts this word from the next of its line
    words: tuple[TextWord, ...] = ()  # of a line that OCR has read; see `word_nodes`

    def with_descendants(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.with_descendants()


@dataclass(frozen=True)
class PageContent:
    page: Page
    blocks: list[Node]
    image: str  # the name or URL of the image whose pixels the coordinates count
    path: str = ""  # of the file, below OUT
    base_url: str | None = None  # at which OUT will be published
    engines: Sequence[str] = ()  # that have read its text


def with_text(blocks: list[Node], transcript: Transcript | None) -> list[Node]:
    """Give each line its text and words. Text that lies on no line makes a last block."""
    regions = {line.region.order: line.region for block in blocks for line in block.children}
    free_order = max(regions, default=-1) + 1
    placed: dict[int, Node] = {}
    rest: list[Node] = []
    for text in transcript.lines if transcript else ():
        if region := line_under(text, regions):
            placed[region.order] = line_node(text, regions.pop(region.order))
        else:
            rest.append(line_node(replace(text, order=free_order + len(rest))))
    result = [
        Node(block.region, [placed.get(line.region.order, line) for line in block.children])
        for block in blocks
    ]
    return [*result, Node(replace(merged(rest).region, level="block"), rest)] if rest else result


def line_under(text: TextLine, regions: Mapping[int, Region]) -> Region | None:
    """Text outlives the model that found its line, and the next may number the lines otherwise."""

    def likeness(region: Region) -> float:
        common = overlap(region.box, text.box)
        return common / max(region.width * region.height + text.width * text.height - common, 1)

    numbered = regions.get(text.order)
    if numbered and (numbered.box == text.box or likeness(numbered) >= SURELY_SAME):
        return numbered
    best = max(regions.values(), key=likeness, default=None)
    return best if best and likeness(best) >= LIKELY_SAME else None


def line_node(line: TextLine, region: Region | None = None) -> Node:
    region = region or Region(
        "line", *line.box, line.angle, line.script, 0.0, False, line.direction, line.order, None
    )
    return Node(region, [], line.text, line.confidence, line.language, words=line.words)


def word_nodes(line: Node) -> list[Node]:
    """Return a line's words: those that OCR has read, or else those that the index has."""
    if not line.words:
        return line.children
    pairs = zip(line.words, spaces_after_words(line), strict=True)
    return [_word_node(word, line.region, space_after) for word, space_after in pairs]


def spaces_after_words(line: Node) -> list[bool]:
    """Say of each word that OCR has read whether a space parts it from the next."""
    text = line.text
    if text == " ".join([word.text for word in line.words]):
        return [True] * (len(line.words) - 1) + [False]
    spaces = []
    end = 0
    for word in line.words:
        end = text.find(word.text, end) + len(word.text)
        spaces.append(text[end : end + 1].isspace())
    return spaces


def _word_node(word: TextWord, line: Region, space_after: bool) -> Node:
    box = word.x, word.y, word.width, word.height
    labels = word.script, line.confidence, line.handwritten, line.direction
    region = Region("word", *box, line.angle, *labels, 0, line.order)
    return Node(region, [], word.text, word.confidence, word.language, space_after)


def unspaced_runs(words: list[Node]) -> Iterator[list[Node]]:
    """Group the words that no space parts, as in Chinese. Words without text stand alone."""
    run: list[Node] = []
    for word in words:
        run.append(word)
        if word.space_after or not word.text or word is words[-1]:
            yield run
            run = []


def merged(nodes: list[Node]) -> Node:
    """Return one node that covers several, with all their text and the lowest confidence."""
    if len(nodes) == 1:
        return nodes[0]
    regions = [node.region for node in nodes]
    x, y = min(r.x for r in regions), min(r.y for r in regions)
    right, bottom = max(r.x + r.width for r in regions), max(r.y + r.height for r in regions)
    return replace(
        nodes[0],
        region=replace(regions[0], x=x, y=y, width=right - x, height=bottom - y),
        text="".join(node.text for node in nodes),
        confidence=min((n.confidence for n in nodes if n.confidence is not None), default=None),
    )
