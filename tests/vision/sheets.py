"""Pages drawn in Pillow's own font, whose lines are known exactly."""

from functools import cache
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

WORDS = (
    "the harbour office kept a register of every ship that lay by the quay during spring and paid "
    "its dues in grain or copper before going out again"
).split()


def pyramid(gray):
    return Pyramid(ArrayScan(np.ascontiguousarray(gray)), 1)


def level(left, right, middle, height=20):
    return Line(np.array([(left, middle), (right, middle)], float), height)


@cache
def justified(width, size, seed):
    """Return a line of words that fills `width`. Its baseline is `size` rows from the top."""
    font, rng, words = ImageFont.load_default(size), Random(seed), []
    while font.getlength(" ".join(words)) < 0.92 * width:
        words.append(rng.choice(WORDS))
    text = " ".join(words)
    image = Image.new("L", (round(font.getlength(text)), size * 13 // 10), 255)
    ImageDraw.Draw(image).text((0, size), text, 0, font, "ls")
    return np.asarray(image.resize((width, image.height)))


def columns(count, rows, width=400, size=20, gutter=40, margin=60):
    """Return a page of justified columns, and each line's left and baseline in reading order."""
    pitch, rng = size * 14 // 10, Random(0)
    shape = 2 * margin + rows * pitch, 2 * margin + count * (width + gutter) - gutter
    page, places = np.full(shape, 255, np.uint8), []
    for x in range(margin, margin + count * (width + gutter), width + gutter):
        for y in range(margin, margin + rows * pitch, pitch):
            line = justified(width, size, rng.randrange(50))
            page[y : y + len(line), x : x + width] = line
            places.append((x, y + size))
    return page, places
