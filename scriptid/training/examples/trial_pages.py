"""Pages that no training has seen, with their true labels, to fit the confidences on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random

import cv2
import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT, UNKNOWN
from scriptid.training.real.lines import RealLine
from scriptid.training.real.pages import RealPage
from scriptid.training.synthesis.alphabets import CJK
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, outline, render
from scriptid.training.synthesis.scenes import render_close_up, render_scene

# A mirrored script is one that no training has seen. These look too much the same in a mirror.
SYMMETRIC = {*CJK, "Latn", "Cyrl", "Grek", "Copt", "Cher", "Cans", "Ethi", "Mong"}
# Shares of the rendered pages
MIRRORED_SHARE = 0.05
UNKNOWN_SHARE = 0.04
MIXED_SHARE = 0.12
HANDWRITTEN_SHARE = 0.3
PICTURE_KINDS = {"leaf or plate": 3, "photograph": 1, "sign": 1, "close-up": 1}  # their weights
WIDTH = 720  # of a page of real lines
PARTS = 3  # of each real page, that are tried beside the whole


@dataclass(frozen=True)
class TrialPage:
    pixels: np.ndarray
    script: str  # the main one, which is also that of all text outside the `outlines`
    handwritten: bool | None = None  # None where that is not known, or there is no text
    outlines: list[tuple[np.ndarray, str]] = field(default_factory=list)  # each with its script

    @classmethod
    def of(cls, page: RenderedPage, handwritten: bool | None = None) -> "TrialPage":
        """Return a rendered page with its truth. The main script has the longest lines in all."""
        lengths = defaultdict[str, float](float)
        for placed in page.lines:
            lengths[placed.line.script] += np.hypot(*(placed.centerline[-1] - placed.centerline[0]))
        if not lengths:
            return cls(page.pixels, NO_TEXT)
        lengths[NO_SCRIPT] = 0  # digits are the main script only where there is no other
        main = max(lengths, key=lambda script: lengths[script])
        outlines = [(outline(placed, 1.3), placed.line.script) for placed in page.lines]
        return cls(page.pixels, main, handwritten, outlines)

    def scripts(self) -> set[str]:
        return {self.script, *(script for _, script in self.outlines)}

    def scripts_at(self, points: np.ndarray) -> list[str]:
        """Return the script that lies under each point."""
        numbers = np.zeros(self.pixels.shape, np.int32)
        for number, (polygon, _) in enumerate(self.outlines, 1):
            cv2.fillPoly(numbers, [polygon.astype(np.int32)], number)
        scripts = [self.script, *(script for _, script in self.outlines)]
        x, y = np.clip(points, 0, np.array(numbers.shape[::-1]) - 1).astype(int).T
        return [scripts[number] for number in numbers[y, x]]


def rendered_pages(fonts: FontSet, count: int, rng: Random) -> Iterator[TrialPage]:
    """Yield pages from easy to illegible, and from a single word to full columns."""
    for _ in range(count):
        is_unknown = fonts.unknown_scripts and rng.random() < UNKNOWN_SHARE
        script = rng.choice(fonts.unknown_scripts if is_unknown else fonts.scripts)
        height = between(rng, 9, 36)
        shape = (int(height * between(rng, 1.5, 30)), int(height * between(rng, 5, 26)))
        vertical = script == "Mong" or (script in CJK and rng.random() < 0.3)
        spec = PageSpec(
            scripts=(script,),
            shape=shape[::-1] if vertical else shape,
            height=height,
            handwritten=rng.random() < HANDWRITTEN_SHARE,
            vertical=vertical,
            vocabulary=50,
        )
        if not vertical and rng.random() < MIXED_SHARE:
            other = rng.choice([each for each in fonts.scripts if each != "Mong"])
            spec = replace(spec, scripts=(script, other))
        page = TrialPage.of(render(fonts, spec, rng), spec.handwritten)
        may_mirror = page.outlines and SYMMETRIC.isdisjoint(spec.scripts)
        if may_mirror and rng.random() < MIRRORED_SHARE:
            page = TrialPage(cv2.flip(page.pixels, 1), UNKNOWN, page.handwritten)
        yield page


def han_pages(fonts: FontSet, count: int, rng: Random) -> Iterator[TrialPage]:
    """`fonts` should have text faces of both forms, as the few held-out ones may not."""
    if not {"Hans", "Hant"} <= {*fonts.scripts}:
        return
    for script in rng.choices(("Hans", "Hant"), k=count):
        spec = PageSpec((script,), (400, 600), between(rng, 22, 40))
        yield TrialPage.of(render(fonts, spec, rng), handwritten=False)


def pictures_and_signs(
    fonts: FontSet, photographs: Sequence[np.ndarray], count: int, rng: Random
) -> Iterator[TrialPage]:
    """Yield blank leaves, plates, photographs with and without a sign, and close-ups of signs."""
    level_scripts = [script for script in fonts.scripts if script != "Mong"]
    for _ in range(count):
        side = between(rng, 250, 800)
        shape = (int(side), int(side * between(rng, 0.65, 1.4)))
        kind = rng.choices([*PICTURE_KINDS], [*PICTURE_KINDS.values()])[0]
        if kind == "leaf or plate":
            page = render(fonts, PageSpec((), shape, between(rng, 10, 30)), rng)
        elif kind == "close-up":
            page = render_close_up(fonts, rng.choice(level_scripts), photographs, rng)
        else:
            scripts = [rng.choice(level_scripts)] if kind == "sign" else []
            page = render_scene(fonts, scripts, photographs, shape, rng)
        yield TrialPage.of(page)


def real_line_pages(lines: Sequence[RealLine], count: int, rng: Random) -> Iterator[TrialPage]:
    """Yield pages of real lines, each from one held-out source."""
    by_source = defaultdict(list)
    for line in lines:
        if line.source.held_out and not line.line.column:
            by_source[line.source].append(line)
    for source in rng.choices([*by_source], k=count) if by_source else ():
        strips = []
        for line in rng.choices(by_source[source], k=round(between(rng, 1, 14))):
            gray = line.gray[:, :WIDTH]
            padding = ((0, 0), (0, WIDTH - gray.shape[1]))
            strips.append(np.pad(gray, padding, constant_values=int(np.median(gray))))
        yield TrialPage(np.vstack(strips), source.script, source.handwritten)


def real_pages(pages: Sequence[RealPage], rng: Random) -> Iterator[TrialPage]:
    """Yield each held-out page, and some parts of it at lower resolutions."""
    for page in pages:
        if not page.source.held_out:
            continue
        whole = TrialPage(page.gray, page.source.script, page.source.handwritten)
        yield whole
        for line in rng.sample(page.lines, min(PARTS, len(page.lines))):
            middle = np.array(line.at(line.length / 2))
            reach = line.height * np.array([between(rng, 3, 12), between(rng, 1, 8)])
            left, top = np.maximum(middle - reach, 0).astype(int)
            right, bottom = (middle + reach).astype(int)
            zoom = min(between(rng, 12, 40) / line.height, 1)
            part = cv2.resize(
                page.gray[top:bottom, left:right], None, None, zoom, zoom, cv2.INTER_AREA
            )
            yield replace(whole, pixels=part)
