"""Lay out the sets of pages that every method is taught from and tried on."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from benchmarks.methods import pages
from benchmarks.methods.pages import SCRIPTS, SWEEPS, Row
from benchmarks.methods.papers import PAPERS
from scriptid.training.synthesis.assets import open_materials
from scriptid.training.synthesis.fonts import Face
from scriptid.training.synthesis.texts import Texts

SEEN_FAMILIES = 4  # of fonts, for each script
# Pages for each script: to teach from, to try, and to change step by step in the sweeps
TAUGHT = 12
TRIED = 8
SWEPT = 2
# The same for the trials on each paper's own scripts
PAPER_FAMILIES = (2, 6)
PAPER_TAUGHT = 24
PAPER_TRIED = 12
MORE_HANDS = 3  # times as many pages of handwriting, since each is by another writer
# The real pages are split so many times, with at most so many books a script to teach from.
SPLITS = 3
FEW_BOOKS = 3
DCT_PAPER_SCRIPTS = PAPERS["dct-pca-knn"].scripts.replace("Aran", "Arab").split()


@dataclass(frozen=True)
class Bed:
    """A folder with a labels file for each set of pages, and the models taught from them."""

    folder: Path

    def labels(self, part: str) -> Path:
        return self.folder / f"{part}.jsonl"

    def model(self, name: str) -> Path:
        return self.folder / "models" / name

    def trials(self) -> list[str]:
        """Return the names of the sets on which every method is tried."""
        swept = [f"{sweep} {level}" for sweep, (levels, _) in SWEEPS.items() for level in levels]
        return ["seen fonts", "unseen fonts", "real pages", *swept]

    def paper_trials(self, method: str) -> list[tuple[Path, Path, Path]]:
        """Return the labels to teach, those to try and the model's folder, for each font count."""
        names = (f"{method} in {count} fonts" for count in PAPER_FAMILIES)
        return [
            (self.labels(name), self.labels(f"{name}, tried"), self.model(name)) for name in names
        ]

    def build(self, materials: Path, real: Path) -> None:
        """Write every set. An earlier run's pages are kept, and its models are deleted."""
        shutil.rmtree(self.folder / "models", ignore_errors=True)
        if not self.labels("real pages").exists():
            faces, texts = open_materials(materials)
            self._write_common_sets(faces, texts)
            self._write_paper_sets(faces, texts)
        self._write_real_sets(real)

    def _render(
        self,
        name: str,
        faces: Sequence[Face],
        texts: Texts,
        count: int,
        *,
        half_worn: bool = False,
        handwritten: bool = False,
    ) -> list[Row]:
        """Render pages into the folder `name`, taking the faces in turn.

        With `half_worn`, four clean pages alternate with four worn ones.
        """
        rows = []
        for number in range(count):
            face = faces[number % len(faces)]
            worn = half_worn and number // SEEN_FAMILIES % 2 == 1
            stem = f"{name}/{face.script} {number}"
            page = pages.render_page(face, texts, Random(stem), worn=worn, handwritten=handwritten)
            rows.append((pages.save(self.folder / f"{stem}.jpg", page.pixels), face.script))
        return rows

    def _write_common_sets(self, faces: Sequence[Face], texts: Texts) -> None:
        """Write the rendered sets that all methods share."""
        sets: dict[str, list[Row]] = {part: [] for part in ("taught", *self.trials())}
        del sets["real pages"]
        for script in SCRIPTS:
            seen = pages.usual_faces(faces, script, SEEN_FAMILIES)
            held_out = [face for face in faces if face.script == script and face.held_out]
            unseen = [face for face in held_out if not face.handwritten] or held_out
            Random(script).shuffle(unseen)
            sets["taught"] += self._render("taught", seen, texts, TAUGHT, half_worn=True)
            sets["seen fonts"] += self._render("seen", seen, texts, TRIED, half_worn=True)
            sets["unseen fonts"] += self._render("unseen", unseen, texts, TRIED, half_worn=True)
            for face in seen[:SWEPT]:
                for part, row in self._sweep(face, texts):
                    sets[part].append(row)
        for part, rows in sets.items():
            pages.write_labels(self.labels(part), rows)

    def _sweep(self, face: Face, texts: Texts) -> Iterator[tuple[str, Row]]:
        """Save one clean page at every level of every sweep. Yield each one's set and row."""
        page = pages.render_page(face, texts, Random(face.path.name), worn=False)
        for sweep, (levels, change) in SWEEPS.items():
            for level in levels:
                part = f"{sweep} {level}"
                file = self.folder / part / f"{face.script} {face.family}.jpg"
                yield part, (pages.save(file, change(page, level)), face.script)

    def _write_paper_sets(self, faces: Sequence[Face], texts: Texts) -> None:
        """Write the sets in each paper's own scripts. Papers share the pages of a script."""

        @cache
        def rendered(script: str, families: int, handwritten: bool) -> tuple[list[Row], list[Row]]:
            """Return the pages to teach from, and those to try."""
            factor = MORE_HANDS if handwritten else 1
            rows = self._render(
                f"{families} fonts {handwritten}",
                pages.usual_faces(faces, script, families),
                texts,
                factor * (PAPER_TAUGHT + PAPER_TRIED),
                handwritten=handwritten,
            )
            return rows[: factor * PAPER_TAUGHT], rows[factor * PAPER_TAUGHT :]

        for method, paper in PAPERS.items():
            trials = zip(PAPER_FAMILIES, self.paper_trials(method), strict=True)
            for families, (taught_file, tried_file, _) in trials:
                scripts = paper.scripts.split()
                sets = [rendered(script, families, paper.handwritten) for script in scripts]
                pages.write_labels(taught_file, (row for taught, _ in sets for row in taught))
                pages.write_labels(tried_file, (row for _, tried in sets for row in tried))

    def _write_real_sets(self, real: Path) -> None:
        """Write the set of all real pages, and splits into a few books and the other books."""
        books = pages.real_books(real)
        for split in range(SPLITS):
            few: list[Row] = []
            others: list[Row] = []
            for script in DCT_PAPER_SCRIPTS:
                in_script = list(books[script].values())
                shuffled = Random(f"{script} {split}").sample(in_script, len(in_script))
                count = min(FEW_BOOKS, (len(shuffled) + 1) // 2)
                few += [(book[0], script) for book in shuffled[:count]]
                others += [(file, script) for book in shuffled[count:] for file in book]
            pages.write_labels(self.labels(f"few books {split}"), few)
            pages.write_labels(self.labels(f"other books {split}"), others)

        rows = []
        for script in SCRIPTS:
            labelled_as = script.replace("Hant", "Hani")
            rows += [(file, labelled_as) for book in books[labelled_as].values() for file in book]
        pages.write_labels(self.labels("real pages"), rows)
