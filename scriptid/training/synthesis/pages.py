"""Render whole labelled pages: a sheet laid out, bent, turned, worn and scanned."""

from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis import degradation, supports
from scriptid.training.synthesis.composition import Composition
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.ink import LINE_HEIGHT, paste
from scriptid.training.synthesis.layout import PlacedLine, Sheet
from scriptid.training.synthesis.noise import between, field, fractal_noise, pixel_grid
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.styles import Style
from scriptid.training.synthesis.supports import Support
from scriptid.training.synthesis.typeset import Setter


@dataclass(frozen=True)
class PageSpec:
    """What a page should hold. All that it leaves open is random."""

    scripts: tuple[str, ...]  # none for a page without text
    shape: tuple[int, int] = (1500, 1050)
    height: float = 26  # of a line, in pixels
    guest: str | None = None  # a script that recurs inside lines
    handwritten: bool = False
    vertical: bool = False
    rotation: int = 0
    skew: float = 0
    plain: bool = True  # prose alone
    dictionary: bool = False  # columns of entries, whose guest words may be larger
    vocabulary: int = 10_000
    support: Support | None = None  # in place of paper
    watermark: bool = False
    worn: bool = True  # or else black on white, upright and flat


@dataclass(frozen=True)
class RenderedPage:
    pixels: np.ndarray
    lines: list[PlacedLine]


def render(fonts: FontSet, spec: PageSpec, rng: Random) -> RenderedPage:
    vertical = spec.vertical or spec.scripts[:1] == ("Mong",)
    sheet = _sheet(fonts, spec, rng, vertical)
    if vertical:
        _stand_up(sheet)
    if spec.scripts[:1] == ("Mong",):  # its columns are read from the left
        sheet.lines.reverse()
    if not spec.worn:
        return RenderedPage(255 - np.maximum(sheet.ink, sheet.pictures), sheet.lines)
    back = None
    if rng.random() < (0.3 if spec.scripts else 0.6):
        verso = replace(
            spec,
            scripts=(rng.choice(fonts.scripts or fonts.unknown_scripts),),
            vocabulary=12,
            plain=True,
        )
        other = sheet.ink if sheet.lines else _sheet(fonts, verso, rng, False).ink
        back = np.roll(other[:, ::-1], rng.randint(0, int(spec.height) + 1), 0)
    return scan(sheet, back, spec, rng)


def scan(sheet: Sheet, back: np.ndarray | None, spec: PageSpec, rng: Random) -> RenderedPage:
    """Print, age and photograph a sheet. `back` is the ink on its other side."""
    ink = degradation.press(sheet.ink, rng, spec.height)
    cover = np.maximum(ink, sheet.pictures * np.float32(1 / 255))
    if spec.support:
        light = spec.support(cover, rng, spec.height)
    else:
        light = supports.paper(cover, rng, spec.height, back)
    light, lines = _photograph(light, sheet.lines, spec, rng)
    pixels = degradation.camera(light, rng, spec.height, least_height=14)
    for _ in range(spec.rotation // 90):
        pixels, lines = _turn(pixels, lines)
    return RenderedPage(np.ascontiguousarray(pixels), lines)


def _sheet(fonts: FontSet, spec: PageSpec, rng: Random, vertical: bool) -> Sheet:
    rows, columns = spec.shape
    sheet = Sheet((columns, rows) if vertical else spec.shape, rng, spec.height)
    style = Style.any_hand(rng) if spec.handwritten else Style.PRINT
    if spec.support is supports.palm_leaf:
        style = Style.STYLUS
    setters = [
        Setter(fonts, script, rng, style, column=vertical, vocabulary=spec.vocabulary)
        for script in spec.scripts
    ]
    if vertical:
        sheet.leading = max(sheet.leading, 1.2 + setters[0].tracking / 30)
    if not setters:
        if rng.random() < 0.7:
            share = rng.choice((1, rng.uniform(0.3, 0.9)))
            art = picture(rng, (int(rows * share), int(columns * share)))
            paste(sheet.pictures, art, (columns - art.shape[1]) // 2, (rows - len(art)) // 2)
    elif len(sheet.ink) < 4 * spec.height:  # an image of a single line or word
        depth, length = sheet.ink.shape
        sheet.put(setters[0], (length * 0.02, depth / 2, length * 0.96), spec.height, rng.random())
    else:
        # Where a printer had no type for a dictionary's script, its words were written in.
        guest_style = Style.RUNNING_HAND if spec.dictionary and rng.random() < 0.25 else style
        guest = setters[0].guest(fonts, spec.guest, guest_style) if spec.guest else None
        if guest and spec.dictionary:
            guest.font_size = round(guest.font_size * rng.uniform(1, 1.4))
            sheet.leading = rng.uniform(1, 1.6)
        Composition(sheet, setters, guest, spec.plain, spec.dictionary).fill()
    if setters and spec.watermark:
        _watermark(sheet, Setter(fonts, rng.choice(fonts.scripts), rng, Style.SIGN))
    return sheet


def _watermark(sheet: Sheet, setter: Setter) -> None:
    """Put large, pale letters across the text. They are none of its lines."""
    rng, (rows, columns) = sheet.rng, sheet.ink.shape
    ink = setter.line(5 * LINE_HEIGHT).ink
    middle = (ink.shape[1] / 2, len(ink) / 2)
    zoom = between(rng, 2.5, 8) * sheet.height / LINE_HEIGHT
    view = cv2.getRotationMatrix2D(middle, rng.choice((0, 30, 45, -45)), zoom)
    view[:, 2] += np.subtract((columns / 2, rows / 2), middle)
    pale = cv2.warpAffine(ink, view, (columns, rows)) * rng.uniform(0.12, 0.45)
    np.maximum(sheet.pictures, pale.astype(np.uint8), out=sheet.pictures)


def _stand_up(sheet: Sheet) -> None:
    """Turn lines that were set on their side into columns."""
    sheet.pictures = np.rot90(sheet.pictures, -1)
    ink, sheet.lines = _turn(sheet.ink, sheet.lines)
    sheet.ink = np.ascontiguousarray(ink)


def _turn(pixels: np.ndarray, lines: list[PlacedLine]) -> tuple[np.ndarray, list[PlacedLine]]:
    """Turn a quarter clockwise."""
    turned = [
        replace(p, centerline=p.centerline[:, ::-1] * (-1, 1) + (len(pixels), 0)) for p in lines
    ]
    return np.rot90(pixels, -1), turned


def _photograph(
    light: np.ndarray, lines: list[PlacedLine], spec: PageSpec, rng: Random
) -> tuple[np.ndarray, list[PlacedLine]]:
    """Curl the leaf, skew it, lay it on a ground, and light it unevenly."""
    shape = rows, columns = light.shape
    x, y = pixel_grid(shape)
    curled = rng.random() < (0.7 if spec.handwritten else 0.2)
    curl = (
        curled * 0.3 * min(spec.height, 25) * field(rng, (1, columns), 1, max(columns / 3, 150))[0]
    )
    framed = rng.random() < 0.35
    turn = np.radians(abs(spec.skew))
    fit = 1 / (np.cos(turn) + 0.8 * np.sin(turn) * max(shape) / min(shape))
    scale = fit * (rng.uniform(0.78, 0.97) if framed else 1)
    forward = cv2.getRotationMatrix2D((columns / 2, rows / 2), -spec.skew, scale)
    (a, b, c), (d, e, f) = cv2.invertAffineTransform(forward).tolist()
    from_x = a * x + b * y + c
    from_y = d * x + e * y + f - curl[np.clip(from_x, 0, columns - 1).astype(int)]
    if framed:
        ground = rng.choice((0.05, 1, rng.random())) + between(rng, 0.003, 0.1) * fractal_noise(
            rng, shape, 40
        )
        light = cv2.remap(
            light, from_x, from_y, cv2.INTER_LINEAR, ground, borderMode=cv2.BORDER_TRANSPARENT
        )
    else:
        light = cv2.remap(light, from_x, from_y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    if rng.random() < 0.3:
        light *= np.clip(0.85 + 0.15 * field(rng, shape, max(shape) / 2), 0.4, 1)

    def moved(placed: PlacedLine) -> PlacedLine:
        xs, ys = placed.centerline.T
        centerline = np.stack([xs, ys + np.interp(xs, x[0], curl), np.ones_like(xs)], 1) @ forward.T
        return replace(placed, centerline=centerline, height=placed.height * scale)

    return light, [moved(placed) for placed in lines]


def outline(placed: PlacedLine, share: float = 1) -> np.ndarray:
    """Return a polygon around the middle `share` of a line's height."""
    along = placed.centerline[-1] - placed.centerline[0]
    across = along[::-1] * (-1, 1) / np.hypot(*along) * placed.height * share / 2
    return np.concatenate([placed.centerline + across, (placed.centerline - across)[::-1]])
