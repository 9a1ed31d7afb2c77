"""Draw a page's regions over its scan."""

from colorsys import hsv_to_rgb
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from scriptid.records import Analysis, Page, Scan
from scriptid.scripts import NAMES

LONGEST_SIDE = 1800
CAPTION_HEIGHT = 34
BLOCK_COLOUR = (110, 110, 110)


def colour_of(script: str) -> tuple[int, int, int]:
    """Return a script's colour. Relatives differ most, and only Latin, the usual guest, is blue."""
    if script.startswith("Z"):
        return BLOCK_COLOUR
    number = list(NAMES).index(script) if script in NAMES else sum(script.encode())
    hue = 0.59 if script == "Latn" else (0.74 + 0.76 * (number * 0.382 % 1)) % 1
    red, green, blue = hsv_to_rgb(hue, 0.8, (0.78, 0.62, 0.7)[number % 3])
    return int(red * 255), int(green * 255), int(blue * 255)


def draw(scan: Scan, analysis: Analysis | Page) -> bytes:
    """Return a JPEG: lines and words in their script's colour, and blocks numbered in order."""
    scale = min(LONGEST_SIDE / max(scan.width, scan.height), 2)
    size = max(round(scan.width * scale), 1), max(round(scan.height * scale), 1)
    picture = Image.new("RGB", (max(size[0], 480), size[1] + CAPTION_HEIGHT), "white")
    picture.paste(Image.fromarray(scan.pixels(min(scale, 1))).resize(size), (0, CAPTION_HEIGHT))
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(14)
    has_words = any(region.level == "word" for region in analysis.regions)
    for region in reversed(analysis.regions):
        x, y = region.x * scale, region.y * scale + CAPTION_HEIGHT
        right, bottom = x + region.width * scale, y + region.height * scale
        colour = colour_of(region.script)
        if region.level == "block":
            pen.rectangle((x - 3, y - 3, right + 3, bottom + 3), outline=BLOCK_COLOUR)
            tag = f"{region.order + 1} {region.script}" + " hand" * region.handwritten
            pen.rectangle(pen.textbbox((x - 3, y - 4), f" {tag} ", font, "lb"), (*colour, 210))
            pen.text((x - 3, y - 4), f" {tag} ", "white", font, "lb")
        elif region.level == "word" or not has_words:
            shape = [(u * scale, v * scale + CAPTION_HEIGHT) for u, v in region.polygon or ()]
            shape = shape or [(x, y), (right, y), (right, bottom), (x, bottom)]
            pen.polygon(shape, (*colour, 36))
            pen.line([*shape, shape[0]], colour, 2)
    caption = f"{analysis.script}, confidence {analysis.confidence:.2f}, turned {analysis.rotation}"
    x, font = 8, ImageFont.load_default(18)
    keys = [(f"{s.script} {s.share:.0%}", colour_of(s.script)) for s in analysis.scripts]
    for text, colour in [(caption, (0, 0, 0)), *keys]:
        pen.text((x, 6), text, colour, font)
        x += font.getlength(text) + 16
    picture.save(out := BytesIO(), "JPEG", quality=88)
    return out.getvalue()
