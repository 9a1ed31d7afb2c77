"""What a page's file holds: its blocks, lines and words as a tree, with their text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scriptid.records import Page, Region, intersection_over_union
from scriptid.transcripts import TextLine, TextWord, Transcript

# Both are of two boxes' intersection over union. At the first, no other line can fit better.
CERTAIN_FIT = 0.9
# A region that fits this well gives text its place in the reading order. It need not be the same
# line (`SAME_LINE`): it may be one part of a line that a new model has cut, or two lines joined.
FIT_FOR_PLACING = 0.3


@dataclass(frozen=True)
class Node:
    """A block, line or word, with the regions inside it and any text that OCR has read there."""

    region: Region
    children: list["Node"] = field(default_factory=list)  # in reading order
    text: str = ""  # of a line or word
    confidence: float | None = None  # of the text
    language: str | None = None  # ISO 639-3
    space_after: bool = False  # whether a space follows this word in its line
    # A line's words as OCR read them. `word_nodes` makes nodes of them, for formats that need it.
    words: tuple[TextWord, ...] = ()

    def with_descendants(self) -> Iterator["Node"]:
        """Yield this node and all below it, each before its children."""
        yield self
        for child in self.children:
            yield from child.with_descendants()


@dataclass(frozen=True)
class PageContent:
    """All that a `PageFormat` is given to make one page's file."""

    page: Page
    blocks: list[Node]
    image: str  # the name or URL of the image whose pixels the coordinates count
    path: str = ""  # of the file, below OUT
    base_url: str | None = None  # at which OUT will be published
    engines: Sequence[str] = ()  # the OCR engines that read the text


def with_text(blocks: list[Node], transcript: Transcript | None) -> list[Node]:
    """Return the blocks with a transcript's text and words on their lines.

    Text that lies on none of the lines, such as a line that only the OCR engine found, is put in
    an extra block at the end.
    """
    free_lines = {line.region.order: line.region for block in blocks for line in block.children}
    next_order = max(free_lines, default=-1) + 1
    read_lines: dict[int, Node] = {}  # by their order
    extra_lines: list[Node] = []
    for text in transcript.lines if transcript else ():
        if region := line_under(text, free_lines):
            read_lines[region.order] = line_node(text, free_lines.pop(region.order))
        else:
            extra_lines.append(line_node(replace(text, order=next_order + len(extra_lines))))

    result = [
        Node(block.region, [read_lines.get(line.region.order, line) for line in block.children])
        for block in blocks
    ]
    if extra_lines:
        result.append(Node(replace(merge_nodes(extra_lines).region, level="block"), extra_lines))
    return result


def line_under(text: TextLine, regions: Mapping[int, Region]) -> Region | None:
    """Return the line region that best fits a line of text, or None if none is in its place.

    `regions` are keyed by their order. The text is kept when a new model finds the lines again, and
    that model may number them differently. So the order is only a first guess, and the boxes
    decide. Unlike a correction, which needs the same line, text needs only a place among the lines.
    """

    def fit(region: Region) -> float:
        return intersection_over_union(region.box, text.box)

    first_guess = regions.get(text.order)
    if first_guess and (first_guess.box == text.box or fit(first_guess) >= CERTAIN_FIT):
        return first_guess
    best = max(regions.values(), key=fit, default=None)
    return best if best and fit(best) >= FIT_FOR_PLACING else None


def line_node(line: TextLine, region: Region | None = None) -> Node:
    """Return a line of text as a node on `region`, or else on a region made from its own box."""
    region = region or Region(
        "line",
        *line.box,
        angle=line.angle,
        script=line.script,
        confidence=0.0,
        handwritten=False,
        direction=line.direction,
        order=line.order,
        parent=None,
    )
    return Node(
        region, text=line.text, confidence=line.confidence, language=line.language, words=line.words
    )


def word_nodes(line: Node) -> list[Node]:
    """Return a line's words: those that OCR has read, or else those that the index has."""
    if not line.words:
        return line.children
    pairs = zip(line.words, spaces_after_words(line), strict=True)
    return [_word_node(word, line.region, space_after) for word, space_after in pairs]


def spaces_after_words(line: Node) -> list[bool]:
    """Return, for each word that OCR has read on a line, whether a space follows it."""
    text = line.text
    if text == " ".join([word.text for word in line.words]):  # the usual case, which is quicker
        return [True] * (len(line.words) - 1) + [False]
    spaces = []
    end = 0
    for word in line.words:
        end = text.find(word.text, end) + len(word.text)
        spaces.append(text[end : end + 1].isspace())
    return spaces


def _word_node(word: TextWord, line: Region, space_after: bool) -> Node:
    """Return a word as a node. It takes from its line the labels that OCR does not give."""
    region = Region(
        level="word",
        x=word.x,
        y=word.y,
        width=word.width,
        height=word.height,
        angle=line.angle,
        script=word.script,
        confidence=line.confidence,
        handwritten=line.handwritten,
        direction=line.direction,
        order=0,
        parent=line.order,
    )
    return Node(
        region,
        text=word.text,
        confidence=word.confidence,
        language=word.language,
        space_after=space_after,
    )


def unspaced_runs(words: list[Node]) -> Iterator[list[Node]]:
    """Yield a line's words in groups that have no space within them, as in Chinese or Thai.

    A word without text ends its group, so the words of a line that OCR has not read each stand
    alone.
    """
    run: list[Node] = []
    for word in words:
        run.append(word)
        if word.space_after or not word.text or word is words[-1]:
            yield run
            run = []


def merge_nodes(nodes: list[Node]) -> Node:
    """Return one node that covers several, with all their text and the lowest confidence."""
    if len(nodes) == 1:
        return nodes[0]
    regions = [node.region for node in nodes]
    left = min(region.x for region in regions)
    top = min(region.y for region in regions)
    right = max(region.x + region.width for region in regions)
    bottom = max(region.y + region.height for region in regions)
    confidences = [node.confidence for node in nodes if node.confidence is not None]
    return replace(
        nodes[0],
        region=replace(regions[0], x=left, y=top, width=right - left, height=bottom - top),
        text="".join(node.text for node in nodes),
        confidence=min(confidences, default=None),
    )
