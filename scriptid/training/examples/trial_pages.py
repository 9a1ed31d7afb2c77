"""Pages that no training has seen, with their true labels, to fit the confidences on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from scriptid.scripts import UNKNOWN
from scriptid.training.real.lines import RealLine
from scriptid.training.synthesis.alphabets import HAN
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.layout import PlacedLine
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, render

# A mirrored script is one that no training has seen. These look too much the same in a mirror.
SYMMETRIC = {*HAN, "Latn", "Cyrl", "Grek", "Copt", "Cher", "Cans", "Ethi", "Mong"}
MIRRORED_SHARE, UNKNOWN_SHARE, BLANK_SHARE = 0.06, 0.04, 0.06
WIDTH = 720  # of a page of real lines


def rendered_pages(fonts: FontSet, count: int, rng: Random) -> Iterator[RenderedPage]:
    """Yield pages from easy to illegible, and from a single word to full columns."""
    for _ in range(count):
        is_unknown = fonts.unknown_scripts and rng.random() < UNKNOWN_SHARE
        script = rng.choice(fonts.unknown_scripts if is_unknown else fonts.scripts)
        height = between(rng, 9, 36)
        shape = (int(height * between(rng, 1.5, 30)), int(height * between(rng, 5, 26)))
        vertical = script == "Mong" or (script in HAN and rng.random() < 0.3)
        spec = PageSpec((script,), shape[::-1] if vertical else shape, height, vocabulary=50)
        spec = replace(spec, vertical=vertical, handwritten=rng.random() < 0.3)
        page = render(fonts, PageSpec((), (600, 400)) if rng.random() < BLANK_SHARE else spec, rng)
        yield _mirrored(page) if script not in SYMMETRIC and rng.random() < MIRRORED_SHARE else page


def han_pages(fonts: FontSet, count: int, rng: Random) -> Iterator[RenderedPage]:
    """`fonts` should have text faces of both forms, as the few held-out ones may not."""
    if not {"Hans", "Hant"} <= {*fonts.scripts}:
        return
    for script in rng.choices(("Hans", "Hant"), k=count):
        yield render(fonts, PageSpec((script,), (400, 600), between(rng, 22, 40)), rng)


def real_line_pages(lines: Sequence[RealLine], count: int, rng: Random) -> Iterator[RenderedPage]:
    """Yield pages of real lines, each from one held-out source."""
    sources = defaultdict(list)
    for each in lines:
        if each.source.held_out and each.source.handwritten is not None and not each.line.column:
            sources[each.source].append(each)
    for own in rng.choices([*sources.values()], k=count) if sources else ():
        chosen = rng.choices(own, k=round(between(rng, 1, 14)))
        strips: list[np.ndarray] = []
        placed = []
        for each in chosen:
            gray = each.gray[:, :WIDTH]
            middle = sum(map(len, strips)) + (each.line.top + each.line.bottom) / 2
            ground = int(np.median(gray))
            strips.append(
                np.pad(gray, ((0, 0), (0, WIDTH - gray.shape[1])), constant_values=ground)
            )
            centerline = np.array([(0, middle), (gray.shape[1], middle)])
            placed.append(PlacedLine(centerline, each.line.bottom - each.line.top, each.line))
        yield RenderedPage(np.vstack(strips), placed)


def _mirrored(page: RenderedPage) -> RenderedPage:
    corner = (page.pixels.shape[1], 0)
    lines = [
        replace(p, centerline=p.centerline * (-1, 1) + corner, line=replace(p.line, script=UNKNOWN))
        for p in page.lines
    ]
    return RenderedPage(cv2.flip(page.pixels, 1), lines)
