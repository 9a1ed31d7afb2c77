"""ALTO 4. It has no attribute for a script, so that goes into a language tag.

Libraries export it by the million, so it is written as text, which is several times faster than
building a tree of elements.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from scriptid.exports.content import Node, PageContent, spaces_after_words
from scriptid.exports.format import PageFormat
from scriptid.exports.geometry import line_points, points_text
from scriptid.exports.language_codes import language_tag
from scriptid.exports.markup import RELEASE, SOFTWARE, escaped, needs_escaping
from scriptid.records import Page, Points
from scriptid.transcripts import TextWord

_START = f"""<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" SCHEMAVERSION="4.4">
  <Description>
    <MeasurementUnit>pixel</MeasurementUnit>
    <sourceImageInformation>
      <fileName>{{image}}</fileName>
    </sourceImageInformation>
    <Processing ID="scriptid">
      <processingCategory>contentGeneration</processingCategory>
      <processingStepDescription>Layout and scripts</processingStepDescription>
      <processingStepSettings>model {{model}}</processingStepSettings>
      <processingSoftware>
        <softwareName>{SOFTWARE}</softwareName>
        <softwareVersion>{RELEASE}</softwareVersion>
      </processingSoftware>
    </Processing>{{engines}}
  </Description>
  <Layout>"""
_ENGINE = """
    <Processing ID="ocr{number}">
      <processingCategory>contentGeneration</processingCategory>
      <processingStepDescription>Text recognition</processingStepDescription>
      <processingSoftware>
        <softwareName>{name}</softwareName>
      </processingSoftware>
    </Processing>"""
_END = """      </PrintSpace>
    </Page>
  </Layout>
</alto>
"""
_SPACE = "\n            <SP />"


def render(content: PageContent) -> bytes:
    """Return a page's ALTO file."""
    page = content.page
    lines = [line for block in content.blocks for line in block.children]
    shapes = iter(line_points(lines, page))
    engines = "".join(
        _ENGINE.format(number=number, name=escaped(name))
        for number, name in enumerate(content.engines)
    )
    start = _START.format(image=escaped(content.image), model=page.model, engines=engines)
    rows = [start, *_page_start(page)]
    for number, block in enumerate(content.blocks):
        rotation = round(-block.region.angle % 360, 1)  # ALTO counts counterclockwise
        attributes = f'ID="block{number}" ROTATION="{rotation}" {_box_and_language(block)}'
        rows.append(f"        <TextBlock {attributes}>")
        for line in block.children:
            outline, baseline = next(shapes)
            rows += _text_line(line, outline, baseline)
        rows.append("        </TextBlock>")
    return "\n".join([*rows, _END]).encode()


def _page_start(page: Page) -> Iterator[str]:
    """Yield the opening tags of `Page` and `PrintSpace`. Scripts go into language tags."""
    other_scripts = [share.script for share in page.scripts if share.script != page.script]
    attributes = {
        "PHYSICAL_IMG_NR": page.page,
        "PRINTED_IMG_NR": page.label,
        "ROTATION": -(page.rotation or 0) % 360,
        "LANG": language_tag(None, page.script),
        "OTHERLANGS": " ".join(language_tag(None, script) for script in other_scripts) or None,
    }
    given = (
        f'{name}="{escaped(value)}"' for name, value in attributes.items() if value is not None
    )
    size = f'WIDTH="{page.width}" HEIGHT="{page.height}"'
    yield f'    <Page ID="page" {" ".join(given)} {size}>'
    yield f'      <PrintSpace HPOS="0" VPOS="0" {size}>'


def _text_line(line: Node, outline: Points, baseline: Points) -> list[str]:
    """Return the rows of a `TextLine` element."""
    region = line.region
    start = f"""\
          <TextLine ID="line{region.order}" BASEDIRECTION="{region.direction}" \
BASELINE="{points_text(baseline)}" {_box_and_language(line)}>
            <Shape>
              <Polygon POINTS="{points_text(outline)}" />
            </Shape>"""
    strings = _read_words(line) if line.words else _plain_strings(line)
    return [start, *strings, "          </TextLine>"]


def _plain_strings(line: Node) -> list[str]:
    """Return the `String` elements of a line for which OCR gave no words.

    They are the index's words, without text. If there are none, the whole line is one string, since
    ALTO requires one.
    """
    return [
        f'            <String CONTENT="{escaped(part.text)}"{_word_confidence(part.confidence)} '
        f"{_box_and_language(part)} />"
        for part in line.children or [line]
    ]


def _read_words(line: Node) -> list[str]:
    """Return a `String` for each word that OCR has read, with an `SP` where a space follows it.

    Much of an export's time goes here, so it makes no nodes, and tests for escapes once a line.
    """
    words: Iterable[TextWord] = line.words
    if needs_escaping("".join([word.text for word in words])):
        words = [word._replace(text=escaped(word.text)) for word in words]
    strings = []
    for word, has_space in zip(words, spaces_after_words(line), strict=True):
        x, y, width, height, script, language, text, confidence = word
        strings.append(
            f'            <String CONTENT="{text}"{_word_confidence(confidence)} '
            f'HPOS="{x}" VPOS="{y}" WIDTH="{width}" HEIGHT="{height}" '
            f'LANG="{language_tag(language, script)}" />{_SPACE if has_space else ""}'
        )
    return strings


@lru_cache(4096)
def _word_confidence(confidence: float | None) -> str:
    """Return the attribute `WC` with a space before it, or nothing if no confidence is known."""
    return "" if confidence is None else f' WC="{confidence:.4g}"'


def _box_and_language(node: Node) -> str:
    """Return the attributes that blocks, lines and strings have in common."""
    x, y, width, height = node.region.box
    language = language_tag(node.language, node.region.script)
    return f'HPOS="{x}" VPOS="{y}" WIDTH="{width}" HEIGHT="{height}" LANG="{language}"'


FORMAT = PageFormat("xml", render, media_type="application/alto+xml")
