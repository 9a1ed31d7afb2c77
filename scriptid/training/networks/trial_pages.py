"""Pages that no training has seen, with their true labels, to fit the confidences on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from scriptid.scripts import UNKNOWN
from scriptid.training.networks.scanned_lines import MIXED, ROWS, ScannedLine
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.layout import PlacedLine
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, render
from scriptid.training.synthesis.texts import HAN

# A mirrored script is one that no training has seen. These look too much the same in a mirror.
SYMMETRIC = {*HAN, "Latn", "Cyrl", "Grek", "Copt", "Cher", "Cans", "Ethi", "Mong"}
MIRRORED_SHARE, UNKNOWN_SHARE, BLANK_SHARE = 0.06, 0.04, 0.06
WIDTH = 720  # of a page of real lines


def rendered_pages(fonts: FontSet, count: int, rng: Random) -> Iterator[RenderedPage]:
    """Yield pages from easy to illegible, and from a single word to full columns."""
    for _ in range(count):
        script = rng.choice(fonts.strangers if rng.random() < UNKNOWN_SHARE else fonts.scripts)
        height = between(rng, 9, 36)
        shape = (int(height * between(rng, 1.5, 30)), int(height * between(rng, 5, 26)))
        vertical = script == "Mong" or (script in HAN and rng.random() < 0.3)
        spec = PageSpec((script,), shape[::-1] if vertical else shape, height, vocabulary=50)
        spec = replace(spec, vertical=vertical, handwritten=rng.random() < 0.3)
        page = render(fonts, PageSpec((), (600, 400)) if rng.random() < BLANK_SHARE else spec, rng)
        yield _mirrored(page) if script not in SYMMETRIC and rng.random() < MIRRORED_SHARE else page


def han_pages(fonts: FontSet, count: int, rng: Random) -> Iterator[RenderedPage]:
    """`fonts` should have text faces of both forms, as the few held-out ones may not."""
    for script in rng.choices(("Hans", "Hant"), k=count):
        yield render(fonts, PageSpec((script,), (400, 600), between(rng, 22, 40)), rng)


def scanned_pages(lines: Sequence[ScannedLine], count: int, rng: Random) -> Iterator[RenderedPage]:
    """Yield pages of real lines, each from one held-out source."""
    sources = defaultdict(list)
    for each in lines:
        if each.held_out and not each.line.column and each.source not in MIXED:
            sources[each.source].append(each)
    for own in rng.choices([*sources.values()], k=count) if sources else ():
        chosen = rng.choices(own, k=round(between(rng, 1, 14)))
        strips, placed = [], []
        for number, each in enumerate(chosen):
            gray, middle = each.gray[:, :WIDTH], (number + 0.5) * ROWS
            ground = int(np.median(gray))
            strips.append(
                np.pad(gray, ((0, 0), (0, WIDTH - gray.shape[1])), constant_values=ground)
            )
            centerline = np.array([(0, middle), (gray.shape[1], middle)])
            placed.append(PlacedLine(centerline, 0.8 * ROWS, each.line))
        yield RenderedPage(np.vstack(strips), placed)


def _mirrored(page: RenderedPage) -> RenderedPage:
    corner = (page.pixels.shape[1], 0)
    lines = [
        replace(p, centerline=p.centerline * (-1, 1) + corner, line=replace(p.line, script=UNKNOWN))
        for p in page.lines
    ]
    return RenderedPage(cv2.flip(page.pixels, 1), lines)
