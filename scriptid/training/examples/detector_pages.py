"""The pages that the detector learns from, rendered and real, and batches of their crops."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from scriptid.training.examples.crops import CROP, MarkedPage, crop_example
from scriptid.training.real.lines import ROWS, RealLine
from scriptid.training.real.pages import RealPage
from scriptid.training.synthesis import supports
from scriptid.training.synthesis.alphabets import CJK
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.layout import Sheet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, render, scan
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.sampling import weighted_choice
from scriptid.training.synthesis.scenes import render_close_up, render_scene
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.lines import Line

# Every script is drawn once, and these twice more for each time that they are listed.
COMMON_SCRIPTS = (*["Latn"] * 6, "Cyrl", "Arab", "Deva", "Jpan", "Jpan", "Mong", *CJK)
PAGE_KINDS = {"page": 54, "scene": 20, "close-up": 8, "pasted": 6, "plate": 12}  # their weights
LINE_HEIGHTS = {(9, 26): 74, (3, 9): 6, (26, 110): 20}  # ranges in pixels, and their weights
SCRIPTS_A_PAGE = {0: 8, 1: 82, 2: 10}  # and their weights
# A page with fainter text is dropped, since its text may be invisible. Faint examples are made by
# fading crops to a known contrast.
LEAST_CONTRAST = 0.17
CROPS_PER_STEP = 16
REAL_SHARE = 0.22  # of the crops
PASTED_MARGIN = 20  # pixels


def rendered_pages(
    fonts: FontSet,
    photographs: Sequence[np.ndarray],
    real: Sequence[RealLine],
    count: int,
    rng: Random,
) -> list[MarkedPage]:
    """Return `count` pages of all the `PAGE_KINDS`. Some are pasted up from the `real` lines."""
    lines_by_source = _lines_to_paste(real)
    pages: list[MarkedPage] = []
    while len(pages) < count:
        rendered = _any_page(fonts, photographs, lines_by_source, rng)
        lines = [Line(placed.centerline, placed.height) for placed in rendered.lines]
        page = MarkedPage.of(rendered.pixels, lines)
        if abs(page.contrast) > LEAST_CONTRAST:
            pages.append(page)
    return pages


def crop_batches(
    rendered: Sequence[MarkedPage], real_pages: Sequence[RealPage]
) -> Callable[[Random], list[np.ndarray]]:
    """Return a function that makes one batch: its crops, their maps, and their cells' weights."""
    real = [
        MarkedPage.of(page.gray, page.lines, any_scale=True)
        for page in real_pages
        if page.is_complete and page.lines and not page.source.held_out
    ]
    versos = [*real, *rendered[: len(real) + 200]]  # what shows through is about half real

    def batch(rng: Random) -> list[np.ndarray]:
        pools = [
            real if real and rng.random() < REAL_SHARE else rendered for _ in range(CROPS_PER_STEP)
        ]
        examples = [crop_example(rng.choice(pool), versos, rng) for pool in pools]
        return [np.array(column) for column in zip(*examples, strict=True)]

    return batch


def _lines_to_paste(real: Sequence[RealLine]) -> list[list[SetLine]]:
    """Return the real lines that pages can be pasted up from, grouped by source."""
    by_source = defaultdict(list)
    for each in real:
        # Nearly all the real pages are in Latin, so the pasted ones are to add other scripts.
        is_latin = each.source.script in ("Latn", "Latf")
        # A line that was cut from a page is kept higher than usual, with parts of its neighbours.
        shows_neighbours = len(each.gray) != ROWS
        is_vertical = each.line.column
        if not (is_latin or shows_neighbours or is_vertical or each.source.held_out):
            by_source[each.source].append(each.line)
    return list(by_source.values())


def _any_page(
    fonts: FontSet,
    photographs: Sequence[np.ndarray],
    lines_by_source: Sequence[Sequence[SetLine]],
    rng: Random,
) -> RenderedPage:
    """Render a page of a random kind: a scene, a close-up, a plate, real lines or typeset text."""
    pool = [*fonts.scripts, *(script for script in COMMON_SCRIPTS * 2 if script in fonts.scripts)]
    kind = weighted_choice(rng, PAGE_KINDS)
    if kind == "scene":
        scripts = rng.choices(_horizontal(pool), k=rng.choice((0, 0, 1, 2, 3, 3, 4)))
        return render_scene(fonts, scripts, photographs, (400, 440), rng)
    if kind == "close-up":
        return render_close_up(fonts, rng.choice(_horizontal(pool)), photographs, rng)
    if kind == "plate":
        return _plate(rng)
    if kind == "pasted" and lines_by_source:
        return _pasted(rng.choice(lines_by_source), rng)
    return render(fonts, _any_spec(pool, rng), rng)


def _horizontal(scripts: Sequence[str]) -> list[str]:
    return [script for script in scripts if script != "Mong"]


def _any_spec(pool: Sequence[str], rng: Random) -> PageSpec:
    """Return a page in scripts from `pool`: ordinary, a lone line, a manuscript or a dictionary."""
    spec = _ordinary_spec(pool, rng)
    if not spec.scripts or spec.vertical or "Mong" in spec.scripts:
        return spec
    height = spec.height
    if height > 14 and rng.random() < (0.55 if height > 26 else 0.1):  # a word or a line alone
        shape = (int(height * between(rng, 1.05, 3.8)), int(height * between(rng, 1.5, 15)))
        return replace(spec, shape=shape, watermark=False, handwritten=rng.random() < 0.5)
    if rng.random() < 0.1:
        support = rng.choice((supports.palm_leaf, supports.papyrus))
        return replace(spec, support=support, handwritten=True, plain=True, watermark=False)
    return _as_dictionary(spec, pool, rng) if rng.random() < 0.25 else spec


def _ordinary_spec(pool: Sequence[str], rng: Random) -> PageSpec:
    """Choose the scripts, size and condition of a page. Its scripts are drawn from `pool`."""
    scripts = tuple(rng.choices(pool, k=weighted_choice(rng, SCRIPTS_A_PAGE)))
    if "Mong" in scripts:  # it cannot share a page with a horizontal script
        scripts = scripts[:1]
    height = between(rng, *weighted_choice(rng, LINE_HEIGHTS))
    longest_side = 380 if height < 9 else 700  # a page of tiny text is slow to fill
    is_all_cjk = bool(scripts) and all(script in CJK for script in scripts)
    vertical = is_all_cjk and rng.random() < 0.6
    return PageSpec(
        scripts,
        shape=(rng.randint(CROP, longest_side - 50), rng.randint(CROP, longest_side)),
        height=height,
        handwritten=rng.random() < 0.22,
        vertical=vertical,
        rotation=90 if rng.random() < (0.5 if vertical else 0.05) else 0,
        skew=rng.gauss(0, 0.7),
        plain=rng.random() < 0.15,
        vocabulary=20,
        watermark=rng.random() < 0.06,
        worn=rng.random() > 0.05,
    )


def _as_dictionary(spec: PageSpec, pool: Sequence[str], rng: Random) -> PageSpec:
    """Make `spec` that of a printed dictionary, whose entries have words in a second script."""
    any_script = rng.choice(_horizontal(pool))
    guests = (any_script, any_script, any_script, "Latn", "Aran")
    guest = rng.choice([script for script in guests if script in pool])
    return replace(
        spec,
        scripts=("Latn",) if "Latn" in pool and rng.random() < 0.7 else spec.scripts[:1],
        shape=(420, 640),
        height=between(rng, 10, 20),
        guest=guest,
        handwritten=False,
        dictionary=True,
    )


def _plate(rng: Random) -> RenderedPage:
    """Return a page that is all one picture."""
    spec = PageSpec(scripts=(), shape=(400, 400), height=between(rng, 10, 30))
    sheet = Sheet(spec.shape, rng, spec.height)
    sheet.pictures = picture(rng, spec.shape)
    return scan(sheet, spec, rng)


def _pasted(lines: Sequence[SetLine], rng: Random) -> RenderedPage:
    """Return a page of one source's real lines, joined end to end where they are short."""
    rows, columns = 420, 560
    height = between(rng, 12, 34)
    spec = PageSpec((lines[0].script,), shape=(rows, columns), height=height, handwritten=True)
    sheet = Sheet(spec.shape, rng, height)
    pitch = height * rng.uniform(0.85, 1.6)
    for middle in np.arange(rng.uniform(1, 3) * height, rows - height, pitch):
        line = rng.choice(lines)
        scale = height / line.height
        most_width = int((columns - 2 * PASTED_MARGIN) / scale)
        ink = line.ink
        while ink.shape[1] < most_width / 2:
            ink = _joined(ink, rng.choice(lines).ink)
        line = replace(line, ink=ink[:, :most_width])
        sheet.place(line, PASTED_MARGIN, middle, x_scale=scale, y_scale=scale)
    return scan(sheet, spec, rng)


def _joined(ink: np.ndarray, more: np.ndarray) -> np.ndarray:
    """Return `ink`, a small gap, and `more`, which is padded or cut to the same height."""
    rows = len(ink)
    gap = len(more) // 8
    return np.hstack([ink, np.pad(more, ((0, rows), (gap, 0)))[:rows]])
