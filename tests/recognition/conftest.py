import pytest

import scriptid
from scriptid.recognition.engines import tesseract
from tests.here import files_in, ocr, working_here
from tests.programs import require
from tests.recognition.typeset import typeset
from tests.runs import read_table
from tests.scribes import Library, scribes

MODELS = {"eng", "fra", "hin", "heb", "kor", "Latin", "Devanagari", "Fraktur"}


class Shelf:
    """A folder of scans with its index and its OUT, and a Tesseract that has only some models."""

    def __init__(self, folder, scheduler, all_models):
        self.scans, self.index, self.out = (folder / name for name in ("scans", "index", "out"))
        self.models, self._all_models, self._scheduler = folder / "tessdata", all_models, scheduler
        self.models.mkdir()
        self.scans.mkdir()

    def install(self, *names):
        for name in names:
            (self.models / f"{name}.traineddata").symlink_to(
                self._all_models / f"{name}.traineddata"
            )

    def add(self, name, lines, **options):
        (file := self.scans / name).parent.mkdir(exist_ok=True)
        typeset(lines, **options).save(file)

    def update(self, **options):
        shared = {"prefect": False, "scheduler": self._scheduler}
        scriptid.index_archive(self.scans, self.index, **shared, **options)

    def read(self, routes=None, **options):
        if not self.index.exists():
            self.update()
        if routes:
            options["routes"] = self.scans.with_name("routes.toml")
            options["routes"].write_text(f"routes = [{routes}]")
        return ocr(self.index, self.out, **options)

    def lines(self, name="0001.txt"):
        return [*filter(None, (self.out / name).read_text("utf-8").splitlines())]

    def files(self):
        return [*files_in(self.out)]

    def rows(self):
        rows = read_table(self.index, "text")
        return sorted(rows, key=lambda row: (row["document"], row["page"], row["order"]))


@pytest.fixture
def shelf(cluster, tmp_path, monkeypatch):
    """OCR runs in this process, unless it is given a scheduler."""
    require(tesseract.installed() >= MODELS, f"Tesseract lacks some of the models {MODELS}")
    made = Shelf(tmp_path, cluster.scheduler.address, tesseract.models_folder())
    made.install("eng")
    monkeypatch.setenv("TESSDATA_PREFIX", str(made.models))
    with working_here():
        yield made


@pytest.fixture
def books(tmp_path, standin, monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.PAUSE", 0)
    monkeypatch.setattr("scriptid.execution.pool.POLL", 0.01)
    made = Library(tmp_path)
    made.printed = made.add("book/1.png")
    made.hand = made.add("book/2.png", "hand")
    made.mixed = made.add("book/3.png", "mixed")
    (made.archive / "notes.txt").touch()  # an archive with nothing in it counts as unmounted
    made.update()
    with scribes(tmp_path / "engines"):
        yield made
