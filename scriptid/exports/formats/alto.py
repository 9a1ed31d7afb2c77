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
from scriptid.exports.markup import RELEASE, SOFTWARE, is_plain, quoted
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


def alto(content: PageContent) -> bytes:
    page = content.page
    lines = [line for block in content.blocks for line in block.children]
    shapes = iter(line_points(lines, page))
    engines = "".join(
        _ENGINE.format(number=number, name=quoted(name))
        for number, name in enumerate(content.engines)
    )
    start = _START.format(image=quoted(content.image), model=page.model, engines=engines)
    rows = [start, *_page_start(page)]
    for number, block in enumerate(content.blocks):
        turn = round(-block.region.angle % 360, 1)
        rows.append(f'        <TextBlock ID="block{number}" ROTATION="{turn}" {_place(block)}>')
        for line in block.children:
            rows += _line(line, *next(shapes))
        rows.append("        </TextBlock>")
    return "\n".join([*rows, _END]).encode()


def _page_start(page: Page) -> Iterator[str]:
    others = (language_tag(None, s.script) for s in page.scripts if s.script != page.script)
    attributes = {
        "PHYSICAL_IMG_NR": page.page,
        "PRINTED_IMG_NR": page.label,
        "ROTATION": -(page.rotation or 0) % 360,
        "LANG": language_tag(None, page.script),
        "OTHERLANGS": " ".join(others) or None,
    }
    given = (f'{name}="{quoted(value)}"' for name, value in attributes.items() if value is not None)
    size = f'WIDTH="{page.width}" HEIGHT="{page.height}"'
    yield f'    <Page ID="page" {" ".join(given)} {size}>'
    yield f'      <PrintSpace HPOS="0" VPOS="0" {size}>'


def _line(line: Node, outline: Points, baseline: Points) -> list[str]:
    region = line.region
    start = f"""\
          <TextLine ID="line{region.order}" BASEDIRECTION="{region.direction}" \
BASELINE="{points_text(baseline)}" {_place(line)}>
            <Shape>
              <Polygon POINTS="{points_text(outline)}" />
            </Shape>"""
    return [start, *_strings(line), "          </TextLine>"]


def _strings(line: Node) -> list[str]:
    if not line.words:  # a line must have a string
        return [
            f'            <String CONTENT="{quoted(part.text)}"{_sure(part.confidence)} '
            f"{_place(part)} />"
            for part in line.children or [line]
        ]
    words: Iterable[TextWord] = line.words
    if not is_plain("".join([word.text for word in words])):
        words = [word._replace(text=quoted(word.text)) for word in words]
    return [
        f'            <String CONTENT="{text}"{_sure(confidence)} HPOS="{x}" VPOS="{y}" '
        f'WIDTH="{width}" HEIGHT="{height}" LANG="{language_tag(language, script)}" />'
        f"{_SPACE if is_spaced else ''}"
        for (x, y, width, height, script, language, text, confidence), is_spaced in zip(
            words, spaces_after_words(line), strict=True
        )
    ]


@lru_cache(4096)
def _sure(confidence: float | None) -> str:
    return "" if confidence is None else f' WC="{confidence:.4g}"'


def _place(node: Node) -> str:
    x, y, width, height = node.region.box
    language = language_tag(node.language, node.region.script)
    return f'HPOS="{x}" VPOS="{y}" WIDTH="{width}" HEIGHT="{height}" LANG="{language}"'


FORMAT = PageFormat("xml", alto, media_type="application/alto+xml")
