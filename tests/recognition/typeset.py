"""Small pages with known text, in a font that comes with Matplotlib."""

from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

FONTS = files("matplotlib") / "mpl-data/fonts/ttf"
ENGLISH = [
    "Everyone has the right to take part in the life",
    "of the community and to enjoy the arts with all",
    "those who live in the same town or country",
]
FRENCH = [
    "Les élèves sont arrivés très tôt ce matin pour",
    "écouter leur maître qui parlait de la forêt et",
    "des rivières où ils étaient allés pendant les fêtes",
]
FIRST_ROW, ROW_STEP, LEFT = 60, 64, 60


def typeset(lines, font="DejaVuSerif"):
    """Each line is drawn from left to right as it is given, whatever its script."""
    face = ImageFont.truetype(str(FONTS / f"{font}.ttf"), 34, layout_engine=ImageFont.Layout.BASIC)
    page = Image.new("L", (1100, 2 * FIRST_ROW + ROW_STEP * max(len(lines), 6)), 240)
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((LEFT, FIRST_ROW + ROW_STEP * number), line, 20, face)
    return page


def with_drop_capital(lines, depth):
    """The first letter is as tall as `depth` lines, which are indented to make room for it."""
    face = ImageFont.truetype(str(FONTS / "DejaVuSerif.ttf"), 34)
    step = 46
    capital_height = -face.getbbox("E", anchor="ls")[1]
    large = face.font_variant(size=round(34 * (1 + (depth - 1) * step / capital_height)))
    page = Image.new("L", (1200, 600), 240)
    draw = ImageDraw.Draw(page)
    baselines = [2 * FIRST_ROW + step * number for number in range(len(lines))]
    draw.text((LEFT, baselines[depth - 1]), lines[0][0], 20, large, anchor="ls")
    for number, line in enumerate([lines[0][1:], *lines[1:]]):
        indent = large.getlength(lines[0][0]) + 4 if number < depth else 0
        draw.text((LEFT + indent, baselines[number]), line, 20, face, anchor="ls")
    return page
