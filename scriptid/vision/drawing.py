"""Draw a page's regions over its scan."""

from colorsys import hsv_to_rgb
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from scriptid.records import Analysis, Page, Points, Region, Scan
from scriptid.scripts import NAMES

LONGEST_SIDE = 1800
CAPTION_HEIGHT = 34
BLOCK_COLOUR = (110, 110, 110)


def colour_of(script: str) -> tuple[int, int, int]:
    """Return a script's colour. Relatives differ most, and only Latin, the usual guest, is blue."""
    if script.startswith("Z"):
        return BLOCK_COLOUR
    number = list(NAMES).index(script) if script in NAMES else sum(script.encode())
    # Steps of the golden ratio spread neighbours in the list over all hues but the blues.
    hue = 0.59 if script == "Latn" else (0.74 + 0.76 * (number * 0.382 % 1)) % 1
    red, green, blue = hsv_to_rgb(hue, 0.8, (0.78, 0.62, 0.7)[number % 3])
    return int(red * 255), int(green * 255), int(blue * 255)


def draw(scan: Scan, analysis: Analysis | Page) -> bytes:
    """Return a JPEG: lines and words in their script's colour, and blocks numbered in order."""
    scale = min(LONGEST_SIDE / max(scan.width, scan.height), 2)
    size = max(round(scan.width * scale), 1), max(round(scan.height * scale), 1)
    picture = Image.new("RGB", (max(size[0], 480), size[1] + CAPTION_HEIGHT), "white")
    picture.paste(Image.fromarray(scan.pixels(min(scale, 1))).resize(size), (0, CAPTION_HEIGHT))
    pen = ImageDraw.Draw(picture, "RGBA")
    has_words = any(region.level == "word" for region in analysis.regions)
    for region in reversed(analysis.regions):
        if region.level == "block":
            _draw_block(pen, region, scale)
        elif region.level == "word" or not has_words:
            _draw_outline(pen, region, scale)
    _draw_caption(pen, analysis)
    jpeg = BytesIO()
    picture.save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()


def _in_picture(points: Points, scale: float) -> list[tuple[float, float]]:
    return [(x * scale, y * scale + CAPTION_HEIGHT) for x, y in points]


def _corners(region: Region) -> Points:
    x, y, width, height = region.box
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


def _draw_block(pen: ImageDraw.ImageDraw, block: Region, scale: float) -> None:
    """Draw a frame, with the block's number and script above its corner."""
    (left, top), _, (right, bottom), _ = _in_picture(_corners(block), scale)
    pen.rectangle((left - 3, top - 3, right + 3, bottom + 3), outline=BLOCK_COLOUR)
    tag = f" {block.order + 1} {block.script}{' hand' if block.handwritten else ''} "
    corner = (left - 3, top - 4)
    font = ImageFont.load_default(14)
    pen.rectangle(pen.textbbox(corner, tag, font, "lb"), (*colour_of(block.script), 210))
    pen.text(corner, tag, "white", font, "lb")


def _draw_outline(pen: ImageDraw.ImageDraw, region: Region, scale: float) -> None:
    shape = _in_picture(region.polygon or _corners(region), scale)
    colour = colour_of(region.script)
    pen.polygon(shape, (*colour, 36))
    pen.line([*shape, shape[0]], colour, 2)


def _draw_caption(pen: ImageDraw.ImageDraw, page: Analysis | Page) -> None:
    """Write the page's answer, and each script's share in that script's colour."""
    answer = f"{page.script}, confidence {page.confidence:.2f}, turned {page.rotation}"
    shares = [(f"{each.script} {each.share:.0%}", colour_of(each.script)) for each in page.scripts]
    font = ImageFont.load_default(18)
    x = 8.0
    for text, colour in [(answer, (0, 0, 0)), *shares]:
        pen.text((x, 6), text, colour, font)
        x += font.getlength(text) + 16
