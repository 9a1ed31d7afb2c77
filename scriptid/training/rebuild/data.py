"""The stages that make the data: fonts and text, real lines and pages, and rendered ones."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from random import Random
from types import ModuleType
from typing import TypeVar

import numpy as np

from scriptid.training.examples import detector_pages, line_bank
from scriptid.training.examples.crops import MarkedPage
from scriptid.training.examples.windows import Examples
from scriptid.training.real import lines as real_lines
from scriptid.training.real.lines import RealLine
from scriptid.training.real.pages import HAND_LINES, RealPage, real_pages
from scriptid.training.real.sources import RealFolders
from scriptid.training.rebuild import fingerprints
from scriptid.training.rebuild.recipe import Recipe
from scriptid.training.rebuild.stages import Stages
from scriptid.training.synthesis import assets, cursive, downloads
from scriptid.training.synthesis.fonts import Face, FontSet
from scriptid.training.synthesis.photographs import load_photographs
from scriptid.training.synthesis.texts import Texts

T = TypeVar("T")

# Rendering is kept in parts of this size, so that a stopped run loses under a minute.
LINES_A_PART = 10_000
PAGES_A_PART = 1000


class Data:
    def __init__(self, stages: Stages, recipe: Recipe, packages: Path, real: RealFolders) -> None:
        self._stages = stages
        self._recipe = recipe
        self._packages = packages
        self._real = real
        # All that does not come from the code
        self.inputs = {
            "packages": fingerprints.of_files(packages),
            "lines": fingerprints.of_files(real.lines),
            "layout": fingerprints.of_files(real.layout),
            "hands": fingerprints.of_files(real.hands),
            "hand_lines": fingerprints.of_files(HAND_LINES),
            "cursive": fingerprints.of_files(cursive.SHAPES),
            "seed": recipe.seed,
            "without": [*recipe.without],
        }

    @cached_property
    def materials(self) -> Path:
        inputs = {"packages": self.inputs["packages"], "code": fingerprints.of_code(downloads)}
        fetch = partial(downloads.fetch, packages=self._packages)
        return self._stages.folder("materials", inputs, fetch)

    @cached_property
    def _faces_and_texts(self) -> tuple[list[Face], Texts]:
        # A face holds the path of its font, so it is found again if the folder has moved.
        folder = fingerprints.of_values(str(self.materials))
        inputs = {"materials": folder, "code": fingerprints.of_code(assets)}
        faces, texts = self._stages.value(
            "faces", inputs, lambda: assets.open_materials(self.materials)
        )
        return [face for face in faces if face.script not in self._recipe.without], texts

    @cached_property
    def fonts(self) -> FontSet:
        """The fonts that are trained on."""
        faces, texts = self._faces_and_texts
        return FontSet([face for face in faces if not face.held_out], texts)

    @cached_property
    def unseen_fonts(self) -> FontSet:
        faces, texts = self._faces_and_texts
        return FontSet(assets.unseen(faces), texts)

    @cached_property
    def photographs(self) -> list[np.ndarray]:
        return load_photographs(self.materials)

    @cached_property
    def real_pages(self) -> list[RealPage]:
        pages = real_pages(self._real)
        return [page for page in pages if page.source.script not in self._recipe.without]

    @cached_property
    def _real_lines_and_papers(self) -> tuple[list[RealLine], list[np.ndarray]]:
        def read() -> tuple[list[RealLine], list[np.ndarray]]:
            rng = Random(self._recipe.seed)
            lines = [*real_lines.lines_in(self._real.lines)] if self._real.lines else []
            lines = [line for line in lines if line.source.script not in self._recipe.without]
            papers: list[np.ndarray] = []
            for page in self.real_pages:
                lines += real_lines.lines_of(page, rng)
                if page.is_complete and not page.source.held_out:
                    papers += real_lines.papers_of(page, rng)
            return lines, papers

        inputs = self.inputs | {"code": fingerprints.of_code(real_lines)}
        return self._stages.value("real-lines", inputs, read)

    @property
    def real_lines(self) -> list[RealLine]:
        return self._real_lines_and_papers[0]

    @cached_property
    def examples(self) -> Examples:
        """The windows that the classifier and the scout learn from."""
        render = partial(line_bank.render_lines, self.fonts)
        counts = _parts(self._recipe.rendered_lines, LINES_A_PART)
        bank: line_bank.Bank = defaultdict(list)
        for part in self._rendered("lines", line_bank, render, counts):
            for kind, lines in part.items():
                bank[kind] += lines
        real, papers = self._real_lines_and_papers
        return Examples(dict(bank), real, papers, self.photographs)

    def rendered_pages(self) -> list[MarkedPage]:
        """Return the rendered pages that the detector learns from."""
        render = partial(
            detector_pages.rendered_pages, self.fonts, self.photographs, self.real_lines
        )
        counts = _parts(self._recipe.rendered_pages, PAGES_A_PART)
        return [*chain(*self._rendered("pages", detector_pages, render, counts))]

    def _rendered(
        self, name: str, module: ModuleType, render: Callable[[int, Random], T], counts: list[int]
    ) -> list[T]:
        """Return what `render`, a function of `module`, makes for each of `counts`."""
        code = fingerprints.of_code(module, assets)
        parts = [
            (
                f"{name}-{part}",
                self.inputs | {"count": count, "code": code},
                partial(render, count, Random(f"{self._recipe.seed} {name} {part}")),
            )
            for part, count in enumerate(counts)
        ]
        return self._stages.values(parts)


def _parts(total: int, most: int) -> list[int]:
    return [min(most, total - start) for start in range(0, total, most)]
