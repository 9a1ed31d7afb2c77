"""Lay out the sets of pages that every reader is taught and tried on."""

import shutil
from collections.abc import Sequence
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

SEEN_FAMILIES, TAUGHT, TRIED, SWEPT = 4, 12, 8, 2  # the last three are pages a script
PAPER_FAMILIES, PAPER_TAUGHT, PAPER_TRIED = (2, 6), 24, 12
MORE_HANDS = 3  # times the pages, since each handwritten one is by another writer
SPLITS, FEW_BOOKS = 3, 3
ELEVEN = PAPERS["dct-pca-knn"].scripts.replace("Aran", "Arab").split()


@dataclass(frozen=True)
class Bed:
    folder: Path

    def labels(self, part: str) -> Path:
        return self.folder / f"{part}.jsonl"

    def model(self, name: str) -> Path:
        return self.folder / "models" / name

    def trials(self) -> list[str]:
        swept = [f"{sweep} {level}" for sweep, (levels, _) in SWEEPS.items() for level in levels]
        return ["seen fonts", "unseen fonts", "real pages", *swept]

    def paper(self, method: str) -> list[tuple[Path, Path, Path]]:
        """Return the labels to teach and to try, and the model's folder, by number of fonts."""
        names = (f"{method} in {count} fonts" for count in PAPER_FAMILIES)
        return [(self.labels(n), self.labels(f"{n}, tried"), self.model(n)) for n in names]

    def build(self, materials: Path, real: Path) -> None:
        """Pages that an earlier run rendered are kept. Its models are not."""
        shutil.rmtree(self.folder / "models", ignore_errors=True)
        if not self.labels("real pages").exists():
            faces, texts = open_materials(materials)
            self._common(faces, texts)
            self._papers(faces, texts)
        self._real(real)

    def _set(
        self,
        name: str,
        faces: Sequence[Face],
        texts: Texts,
        count: int,
        wear: bool,
        hand: bool = False,
    ) -> list[Row]:
        """Render pages in each of the faces in turn. With `wear`, every other round is worn."""
        rows = []
        for n in range(count):
            face, worn = faces[n % len(faces)], wear and n // SEEN_FAMILIES % 2 == 1
            own = f"{name}/{face.script} {n}"
            page = pages.set_page(face, texts, Random(own), worn, hand)
            rows.append((pages.save(self.folder / f"{own}.jpg", page.pixels), face.script))
        return rows

    def _common(self, faces: Sequence[Face], texts: Texts) -> None:
        sets: dict[str, list[Row]] = {part: [] for part in ("taught", *self.trials())}
        del sets["real pages"]
        for script in SCRIPTS:
            seen = pages.usual_faces(faces, script, SEEN_FAMILIES)
            held = [face for face in faces if face.script == script and face.held_out]
            unseen = [face for face in held if not face.handwritten] or held
            Random(script).shuffle(unseen)
            sets["taught"] += self._set("taught", seen, texts, TAUGHT, True)
            sets["seen fonts"] += self._set("seen", seen, texts, TRIED, True)
            sets["unseen fonts"] += self._set("unseen", unseen, texts, TRIED, True)
            for face in seen[:SWEPT]:
                page = pages.set_page(face, texts, Random(face.path.name), False)
                for sweep, (levels, change) in SWEEPS.items():
                    for level in levels:
                        file = self.folder / f"{sweep} {level}" / f"{script} {face.family}.jpg"
                        sets[file.parent.name].append(
                            (pages.save(file, change(page, level)), script)
                        )
        for part, rows in sets.items():
            pages.write_labels(self.labels(part), rows)

    def _papers(self, faces: Sequence[Face], texts: Texts) -> None:
        @cache
        def rendered(script: str, families: int, hand: bool) -> list[Row]:
            own, name = pages.usual_faces(faces, script, families), f"{families} fonts {hand}"
            return self._set(
                name, own, texts, (PAPER_TAUGHT + PAPER_TRIED) * MORE_HANDS**hand, False, hand
            )

        for method, paper in PAPERS.items():
            for families, (taught, tried, _) in zip(
                PAPER_FAMILIES, self.paper(method), strict=True
            ):
                sets = [rendered(s, families, paper.handwritten) for s in paper.scripts.split()]
                count = PAPER_TAUGHT * MORE_HANDS**paper.handwritten
                pages.write_labels(taught, (row for own in sets for row in own[:count]))
                pages.write_labels(tried, (row for own in sets for row in own[count:]))

    def _real(self, real: Path) -> None:
        books = pages.real_books(real)
        for split in range(SPLITS):
            few, others = list[Row](), list[Row]()
            for script in ELEVEN:
                own = Random(f"{script} {split}").sample(
                    [*books[script].values()], len(books[script])
                )
                count = min(FEW_BOOKS, (len(own) + 1) // 2)
                few += [(book[0], script) for book in own[:count]]
                others += [(file, script) for book in own[count:] for file in book]
            pages.write_labels(self.labels(f"few books {split}"), few)
            pages.write_labels(self.labels(f"other books {split}"), others)
        known = (script.replace("Hant", "Hani") for script in SCRIPTS)
        rows = (
            (file, script) for script in known for book in books[script].values() for file in book
        )
        pages.write_labels(self.labels("real pages"), rows)
