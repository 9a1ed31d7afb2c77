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
