"""The pages that the detector learns from, rendered and real, and batches of their crops."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np

from scriptid.training.examples.crops import CROP, MarkedPage, example
from scriptid.training.real.lines import ROWS, RealLine
from scriptid.training.real.pages import RealPage
from scriptid.training.synthesis import supports
from scriptid.training.synthesis.alphabets import HAN
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.layout import Sheet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, render, scan
from scriptid.training.synthesis.pictures import picture
from scriptid.training.synthesis.scenes import render_close_up, render_scene
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.lines import Line

COMMON = (*["Latn"] * 6, "Cyrl", "Arab", "Deva", "Jpan", "Jpan", "Mong", *HAN)
KINDS = {"page": 54, "scene": 20, "close-up": 8, "pasted": 6, "plate": 12}
LEAST_CONTRAST = 0.17  # fainter text may be invisible. Crops are faded to a known contrast
CROPS_PER_STEP = 16
REAL_SHARE = 0.22  # of the crops


def rendered_pages(
    fonts: FontSet,
    photographs: Sequence[np.ndarray],
    real: Sequence[RealLine],
    count: int,
    rng: Random,
) -> list[MarkedPage]:
    by_source = defaultdict(list)
    for each in real:
        # Real pages are nearly all Latin, and a line that was cut from one brings its neighbours.
        is_alone = len(each.gray) == ROWS and not each.line.column
        if is_alone and not each.source.held_out and each.source.script not in ("Latn", "Latf"):
            by_source[each.source].append(each.line)
    hands = [*by_source.values()]
    pages = iter(lambda: marked_page(fonts, photographs, hands, rng), None)
    return [*islice((page for page in pages if abs(page.contrast) > LEAST_CONTRAST), count)]


def crop_batches(
    rendered: Sequence[MarkedPage], real_pages: Sequence[RealPage]
) -> Callable[[Random], list[np.ndarray]]:
    real = [
        MarkedPage.of(page.gray, page.lines, any_scale=True)
        for page in real_pages
        if page.is_complete and page.lines and not page.source.held_out
    ]
    backs = [*real, *rendered[: len(real) + 200]]

    def batch(rng: Random) -> list[np.ndarray]:
        banks = [
            real if real and rng.random() < REAL_SHARE else rendered for _ in range(CROPS_PER_STEP)
        ]
        examples = [example(rng.choice(bank), backs, rng) for bank in banks]
        return [np.array(column) for column in zip(*examples, strict=True)]

    return batch


def marked_page(
    fonts: FontSet,
    photographs: Sequence[np.ndarray],
    hands: Sequence[Sequence[SetLine]],
    rng: Random,
) -> MarkedPage:
    """Return a page of any of the `KINDS`. `hands` has real lines to paste, by source."""
    pool = [*fonts.scripts, *(script for script in COMMON * 2 if script in fonts.scripts)]
    kind = rng.choices([*KINDS], [*KINDS.values()])[0]
    level = [script for script in pool if script != "Mong"]
    if kind == "scene":
        scripts = rng.choices(level, k=rng.choice((0, 0, 1, 2, 3, 3, 4)))
        page = render_scene(fonts, scripts, photographs, (400, 440), rng)
    elif kind == "close-up":
        page = render_close_up(fonts, rng.choice(level), photographs, rng)
    elif kind == "plate":
        spec = PageSpec((), (400, 400), between(rng, 10, 30))
        sheet = Sheet(spec.shape, rng, spec.height)
        sheet.pictures = picture(rng, spec.shape)
        page = scan(sheet, spec, rng)
    elif kind == "pasted" and hands:
        page = _pasted(rng.choice(hands), rng)
    else:
        page = render(fonts, _spec(pool, rng), rng)
    return MarkedPage.of(page.pixels, [Line(p.centerline, p.height) for p in page.lines])


def _spec(pool: Sequence[str], rng: Random) -> PageSpec:
    scripts = tuple(rng.choices(pool, k=rng.choices((0, 1, 2), (8, 82, 10))[0]))
    if "Mong" in scripts:
        scripts = scripts[:1]
    height = between(rng, *rng.choices(((9, 26), (3, 9), (26, 110)), (74, 6, 20))[0])
    side = 380 if height < 9 else 700
    vertical = bool(scripts) and set(scripts) <= set(HAN) and rng.random() < 0.6
    spec = PageSpec(
        scripts,
        shape=(rng.randint(CROP, side - 50), rng.randint(CROP, side)),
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
    if not scripts or vertical or "Mong" in scripts:
        return spec
    if height > 14 and rng.random() < (0.55 if height > 26 else 0.1):  # a word or a line alone
        shape = (int(height * between(rng, 1.05, 3.8)), int(height * between(rng, 1.5, 15)))
        return replace(spec, shape=shape, watermark=False, handwritten=rng.random() < 0.5)
    if rng.random() < 0.1:
        support = rng.choice((supports.palm_leaf, supports.papyrus))
        return replace(spec, support=support, handwritten=True, plain=True, watermark=False)
    return _dictionary(spec, pool, rng) if rng.random() < 0.25 else spec


def _dictionary(spec: PageSpec, pool: Sequence[str], rng: Random) -> PageSpec:
    guest = rng.choice([script for script in pool if script != "Mong"])
    guest = rng.choice([s for s in (guest, guest, guest, "Latn", "Aran") if s in pool])
    return replace(
        spec,
        scripts=("Latn",) if "Latn" in pool and rng.random() < 0.7 else spec.scripts[:1],
        shape=(420, 640),
        height=between(rng, 10, 20),
        guest=guest,
        handwritten=False,
        dictionary=True,
    )


def _pasted(lines: Sequence[SetLine], rng: Random) -> RenderedPage:
    """Return a page of one source's real lines, joined end to end where they are short."""
    spec = PageSpec((lines[0].script,), (420, 560), between(rng, 12, 34), handwritten=True)
    sheet = Sheet(spec.shape, rng, spec.height)
    pitch = spec.height * rng.uniform(0.85, 1.6)
    for y in np.arange(rng.uniform(1, 3) * spec.height, spec.shape[0] - spec.height, pitch):
        line = rng.choice(lines)
        scale = spec.height / (line.bottom - line.top)
        room = int((spec.shape[1] - 40) / scale)
        while line.ink.shape[1] < room / 2:
            more = rng.choice(lines).ink
            more = np.pad(more, ((0, len(line.ink)), (len(more) // 8, 0)))[: len(line.ink)]
            line = replace(line, ink=np.hstack([line.ink, more]))
        sheet.place(replace(line, ink=line.ink[:, :room]), 20, y, scale, scale)
    return scan(sheet, spec, rng)
