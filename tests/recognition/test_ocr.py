"""With the shipped model and a real Tesseract."""

import json
import shutil
from contextlib import nullcontext
from difflib import SequenceMatcher
from functools import partial

import pytest
from lxml import etree
from PIL import Image, ImageOps

import scriptid
from scriptid.execution import InProcessPool
from scriptid.recognition.engines import tesseract
from tests.plugins import added_module
from tests.programs import require, tesseract_models
from tests.runs import ROOT

PAGES = ROOT / "tests/recognition/pages"
TRUTH = json.loads((PAGES / "labels.jsonl").read_text("utf-8"))


@pytest.fixture
def read(cluster, tmp_path):
    """Indexes the folder `scans`, and reads it into `out`."""
    has_models = {"Latin", "Devanagari"} <= tesseract_models()
    require(has_models, "Tesseract or its Latin and Devanagari models are not installed")
    (tmp_path / "scans").mkdir()
    shared = {"scheduler": cluster.scheduler.address}

    def read(**options):
        scriptid.index_archive(tmp_path / "scans", tmp_path / "index", prefect=False, **shared)
        return scriptid.ocr(tmp_path / "index", tmp_path / "out", **shared, **options)

    return read


def likeness(file):
    wanted = " ".join(line["text"] for line in TRUTH["lines"])
    return SequenceMatcher(None, wanted, " ".join(file.read_text("utf-8").split()), False).ratio()


def test_a_mixed_page_is_read_in_order_however_it_lies(read, tmp_path):
    page = Image.open(PAGES / TRUTH["file"]).convert("L")
    turn = partial(
        page.rotate, resample=Image.BICUBIC, expand=True, fillcolor=page.getpixel((9, 9))
    )
    for number, image in enumerate([page, turn(90), turn(186), ImageOps.invert(page)], 1):
        image.save(tmp_path / f"scans/{number}.png")
    assert read().pages_read == 4

    assert [likeness(file) > 0.9 for file in sorted(tmp_path.glob("out/0*.txt"))] == [True] * 4
    lines = etree.parse(tmp_path / "out/0002.hocr").xpath("//*[@class='ocr_line']")
    assert [line.get("lang") for line in lines] == [f"und-{x['script']}" for x in TRUTH["lines"]]
    left, _, right, _ = map(int, lines[0].get("title").split(";")[0].split()[1:])
    assert left < TRUTH["lines"][0]["y"] + TRUTH["lines"][0]["height"] / 2 < right


def test_a_second_run_reads_only_what_is_missing_torn_or_corrected(read, tmp_path):
    for number in range(1, 5):
        shutil.copy(PAGES / TRUTH["file"], tmp_path / f"scans/{number}.webp")
    (tmp_path / "scans/5.webp").write_bytes(b"")
    assert read().left == {"failed": 1}
    (tmp_path / "out/0001.hocr").unlink()
    (tmp_path / "out/0002.hocr").write_bytes((tmp_path / "out/0002.hocr").read_bytes()[:-9])
    scriptid.correct(tmp_path / "index", ".", 3, "Zxxx")

    done = read()
    assert (done.pages_read, done.pages_unchanged, done.pages_failed) == (3, 1, 0)
    assert (tmp_path / "out/0003.txt").read_text() == ""


def test_what_is_missing_is_named_before_any_work(read, tmp_path, monkeypatch):
    shutil.copy(PAGES / TRUTH["file"], tmp_path / "scans")
    (table := tmp_path / "routes.toml").write_text(
        "routes = [{engine = 'tesseract', model = 'Rongorongo', package = 'rongo-model'}]"
    )
    with pytest.raises(scriptid.ScriptidError, match=r"Rongorongo.*apt install rongo-model"):
        read(routes=table)
    assert not (tmp_path / "out").exists()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(scriptid.ScriptidError, match="apt install tesseract-ocr"):
        tesseract.ENGINE.require([])


PARROT = """
    from scriptid.recognition.engines import Word

    class Parrot:
        def require(self, routes):
            pass

        def read(self, images, route, seconds):
            return [[Word((), (0, 0, 1, 1), 1.0, route.model[0])] for _ in images]

    ENGINE = Parrot()
"""


def test_a_new_engine_is_one_new_file(library, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "scriptid.recognition.run.open_pool", lambda *_: nullcontext(InProcessPool())
    )
    (table := tmp_path / "routes.toml").write_text(
        "routes = [{engine = 'parrot', model = 'polly'}]"
    )
    with added_module("scriptid.recognition.engines", "parrot", PARROT, tmp_path / "engines"):
        scriptid.ocr(library, tmp_path / "out", routes=table, document="hindi")
    assert (tmp_path / "out/hindi/0001.txt").read_text() == "polly\n"
