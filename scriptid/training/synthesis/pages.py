"""Render whole labelled pages: a sheet laid out, bent, turned, worn and scanned."""

from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis import copy_stand, degradation, supports
from scriptid.training.synthesis.composition import Composition
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.ink import LINE_HEIGHT, coverage_of, paste
from scriptid.training.synthesis.layout import PlacedLine, Sheet, Slot
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.styles import Style
from scriptid.training.synthesis.supports import Support
from scriptid.training.synthesis.typeset import Setter

LEAST_SCANNED_HEIGHT = 14  # pixels of a line, on a page that is scanned at a low resolution


@dataclass(frozen=True)
class PageSpec:
    """What a page should hold. All that it leaves open is random."""

    scripts: tuple[str, ...]  # none for a page without text
    shape: tuple[int, int] = (1500, 1050)  # rows and columns
    height: float = 26  # of a line, in pixels
    guest: str | None = None  # a script that recurs inside lines
    handwritten: bool = False
    vertical: bool = False
    rotation: int = 0  # degrees clockwise, in quarter turns
    skew: float = 0  # degrees clockwise
    plain: bool = True  # prose alone
    dictionary: bool = False  # columns of entries, whose guest words may be larger
    vocabulary: int = 10_000  # after so many words they are reused, which is much faster
    support: Support | None = None  # in place of paper
    watermark: bool = False
    worn: bool = True  # or else black on white, upright and flat


@dataclass(frozen=True)
class RenderedPage:
    pixels: np.ndarray
    lines: list[PlacedLine]


def render(fonts: FontSet, spec: PageSpec, rng: Random) -> RenderedPage:
    """Typeset a page as `spec` describes it, and return it as a scan with its lines."""
    is_mongolian = spec.scripts[:1] == ("Mong",)
    vertical = spec.vertical or is_mongolian
    sheet = _composed_sheet(fonts, spec, rng, vertical)
    if vertical:
        _stand_up(sheet)
    if is_mongolian:  # its columns are read from the left
        sheet.lines.reverse()
    if not spec.worn:
        return RenderedPage(255 - np.maximum(sheet.ink, sheet.pictures), sheet.lines)
    shows_through = rng.random() < (0.3 if spec.scripts else 0.6)
    verso_ink = _verso_ink(sheet, fonts, spec, rng) if shows_through else None
    return scan(sheet, spec, rng, verso_ink)


def scan(
    sheet: Sheet, spec: PageSpec, rng: Random, verso_ink: np.ndarray | None = None
) -> RenderedPage:
    """Print, age and photograph a sheet. `verso_ink` shows through from its other side."""
    text = degradation.press(sheet.ink, rng, spec.height)
    coverage = np.maximum(text, coverage_of(sheet.pictures))
    if spec.support:
        leaf = spec.support(coverage, rng, spec.height)
    else:
        leaf = supports.paper(coverage, rng, spec.height, verso_ink)
    brightness, lines = copy_stand.lay_down(
        leaf,
        sheet.lines,
        rng,
        line_height=spec.height,
        skew=spec.skew,
        curled_share=0.7 if spec.handwritten else 0.2,
    )
    pixels = degradation.camera(brightness, rng, spec.height, least_height=LEAST_SCANNED_HEIGHT)
    for _ in range(spec.rotation // 90):
        pixels, lines = _turned_clockwise(pixels, lines)
    return RenderedPage(np.ascontiguousarray(pixels), lines)


def outline(placed: PlacedLine, share: float = 1) -> np.ndarray:
    """Return a polygon around the middle `share` of a line's height."""
    dx, dy = placed.centerline[-1] - placed.centerline[0]
    normal = np.array([-dy, dx]) / np.hypot(dx, dy)
    offset = normal * placed.height * share / 2
    one_side = placed.centerline + offset
    other_side = placed.centerline - offset
    return np.concatenate([one_side, other_side[::-1]])


def _composed_sheet(fonts: FontSet, spec: PageSpec, rng: Random, vertical: bool) -> Sheet:
    """Return the page's clean ink. Vertical text is set lying on its side."""
    rows, columns = spec.shape
    sheet = Sheet((columns, rows) if vertical else spec.shape, rng, spec.height)
    style = Style.any_hand(rng) if spec.handwritten else Style.PRINT
    if spec.support is supports.palm_leaf:
        style = Style.STYLUS
    setters = [
        Setter(fonts, script, rng, style, column=vertical, vocabulary=spec.vocabulary)
        for script in spec.scripts
    ]
    if not setters:
        if rng.random() < 0.7:
            _add_plate(sheet)
        return sheet
    if vertical:  # columns must be further apart than their characters are
        sheet.leading = max(sheet.leading, 1.2 + setters[0].tracking / 30)
    if len(sheet.ink) < 4 * spec.height:
        _add_single_line(sheet, setters[0])
    else:
        guest = _choose_guest(fonts, setters[0], spec, rng)
        if guest and spec.dictionary:
            sheet.leading = rng.uniform(1, 1.6)
        Composition(
            sheet, setters, guest, is_plain=spec.plain, is_dictionary=spec.dictionary
        ).fill()
    if spec.watermark:
        _add_watermark(sheet, Setter(fonts, rng.choice(fonts.scripts), rng, Style.SIGN))
    return sheet


def _choose_guest(fonts: FontSet, host: Setter, spec: PageSpec, rng: Random) -> Setter | None:
    """Return the setter of the foreign words inside the host's lines, if the page has any."""
    # Where a printer had no type for a dictionary's script, its words were written in.
    is_written_in = spec.dictionary and rng.random() < 0.25
    if not spec.guest:
        return None
    guest = host.guest(fonts, spec.guest, Style.RUNNING_HAND if is_written_in else host.style)
    if spec.dictionary:
        guest.font_size = round(guest.font_size * rng.uniform(1, 1.4))
    return guest


def _add_plate(sheet: Sheet) -> None:
    """Put one picture in the middle of the sheet."""
    rows, columns = sheet.ink.shape
    share = sheet.rng.choice((1, sheet.rng.uniform(0.3, 0.9)))
    height, width = int(rows * share), int(columns * share)
    ink = picture(sheet.rng, (height, width))
    paste(sheet.pictures, ink, (columns - width) // 2, (rows - height) // 2)


def _add_single_line(sheet: Sheet, setter: Setter) -> None:
    rows, columns = sheet.ink.shape
    slot = Slot(left=columns * 0.02, middle=rows / 2, width=columns * 0.96)
    sheet.put(setter, slot, sheet.line_height, align=sheet.rng.random())


def _add_watermark(sheet: Sheet, setter: Setter) -> None:
    """Put large, pale letters across the text. They do not count as one of its lines."""
    rng = sheet.rng
    rows, columns = sheet.ink.shape
    ink = setter.line(5 * LINE_HEIGHT).ink
    ink_centre = (ink.shape[1] / 2, len(ink) / 2)
    zoom = between(rng, 2.5, 8) * sheet.line_height / LINE_HEIGHT
    matrix = cv2.getRotationMatrix2D(ink_centre, rng.choice((0, 30, 45, -45)), zoom)
    matrix[:, 2] += np.subtract((columns / 2, rows / 2), ink_centre)  # to the sheet's centre
    pale = cv2.warpAffine(ink, matrix, (columns, rows)) * rng.uniform(0.12, 0.45)
    np.maximum(sheet.pictures, pale.astype(np.uint8), out=sheet.pictures)


def _verso_ink(sheet: Sheet, fonts: FontSet, spec: PageSpec, rng: Random) -> np.ndarray:
    """Return mirrored text for the back of a sheet: its own text if it has any, to save time."""
    script = rng.choice(fonts.scripts or fonts.unknown_scripts)
    if sheet.lines:
        ink = sheet.ink
    else:
        verso = replace(spec, scripts=(script,), vocabulary=12, plain=True)
        ink = _composed_sheet(fonts, verso, rng, vertical=False).ink
    return np.roll(np.fliplr(ink), rng.randint(0, int(spec.height) + 1), axis=0)


def _stand_up(sheet: Sheet) -> None:
    """Turn lines that were set on their side into columns."""
    sheet.pictures = np.rot90(sheet.pictures, -1)
    ink, sheet.lines = _turned_clockwise(sheet.ink, sheet.lines)
    sheet.ink = np.ascontiguousarray(ink)


def _turned_clockwise(
    pixels: np.ndarray, lines: list[PlacedLine]
) -> tuple[np.ndarray, list[PlacedLine]]:
    """Return an image and its lines after a quarter turn."""
    turned = []
    for placed in lines:
        x, y = placed.centerline.T
        turned.append(replace(placed, centerline=np.column_stack([len(pixels) - y, x])))
    return np.rot90(pixels, -1), turned
