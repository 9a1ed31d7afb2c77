import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

import scriptid
from scriptid.archive import read_file
from scriptid.models import load_model
from tests.runs import ROOT, by_source, run_here

PAGES = ROOT / "tests/vision/pages"
# Rendered pages in DejaVu Sans, and unseen ones in its bold. The last of those is upside down.
TIFINAGH = Path(__file__).with_name("tifinagh")


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """The report and the folder of a model that has been taught Tifinagh."""
    folder = tmp_path_factory.mktemp("lesson")
    return scriptid.train(TIFINAGH / "taught/labels.csv", folder / "model"), folder / "model"


def test_a_new_script_is_learnt_with_its_way_up(taught):
    report, model = taught
    assert (report.before.overall.accuracy, report.after.overall.accuracy) == (0, 1)
    pages = scriptid.identify(sorted(TIFINAGH.glob("unseen/*.jpg")), model=model)
    assert [(p.script, p.rotation) for p in pages] == [("Tfng", 0)] * 3 + [("Tfng", 180)]


def test_it_forgets_no_other_script_and_keeps_the_segmenter(taught):
    assert scriptid.evaluate(ROOT / "samples/labels.jsonl", model=taught[1]).overall.accuracy == 1
    ours, shipped = load_model(str(taught[1])), load_model()
    assert (ours.fingerprint, ours.segmenter) == (taught[0].fingerprint, shipped.segmenter)
    assert ours.fingerprint != shipped.fingerprint


def test_single_examples_boxes_and_han_are_taken(cli, tmp_path):
    (tmp_path / "labels.csv").write_text(
        "file,script,x,y,width,height\n"
        f"{PAGES}/simplified-clean.webp,Hani\n{PAGES}/five-lines.webp,Qaaa,200,20,240,200\n"
        "blank.png,Latn\n"
    )
    Image.new("L", (600, 800), 230).save(tmp_path / "blank.png")
    status, out, err = cli("train", tmp_path / "labels.csv", tmp_path / "model")
    assert (status, "none could be held back" in out, "no text was found" in err) == (0, True, True)
    files = PAGES / "simplified-clean.webp", PAGES / "five-lines.webp"
    assert [p.script for p in scriptid.identify(files, model=tmp_path / "model")] == [
        "Hans",
        "Qaaa",
    ]


def test_a_missing_page_or_a_full_folder_stops_it(tmp_path):
    (tmp_path / "labels.csv").write_text("file,script\nlost.png,Deva\n")
    with pytest.raises(scriptid.ScriptidError, match=r"lost\.png"):
        scriptid.train(tmp_path / "labels.csv", tmp_path / "model")
    with pytest.raises(scriptid.ScriptidError, match="not empty"):
        scriptid.train(tmp_path / "labels.csv", tmp_path)


def test_a_new_script_is_no_surer_than_its_tests_have_shown(taught):
    report, model = taught
    [page] = scriptid.identify(TIFINAGH / "taught/0.jpg", model=model)
    assert report.after.overall.count == 6
    assert 0.5 < page.confidence <= 7 / 8


def test_teaching_a_known_script_leaves_other_pages_exactly_as_they_were(tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text(f"file,script\n{TIFINAGH}/taught/0.jpg,Grek\n")
    scriptid.train(labels, tmp_path / "model")
    files = [TIFINAGH / "taught/0.jpg", PAGES / "latin.webp", PAGES / "cyrillic.webp"]
    (_, *before), (page, *after) = (
        scriptid.identify(files, model=model) for model in ("default", tmp_path / "model")
    )
    assert page.script == "Grek"
    assert [p.regions for p in after] == [p.regions for p in before]


def test_a_new_script_leaves_other_pages_exactly_as_they_were(taught):
    files = [PAGES / f"{name}.webp" for name in ("latin", "handwritten", "cyrillic", "word")]
    before, after = (scriptid.identify(files, model=model) for model in ("default", taught[1]))
    assert [page.regions for page in after] == [page.regions for page in before]


def test_only_a_sample_that_is_like_a_taught_page_gets_advice(taught):
    shipped, ours = load_model(), load_model(taught[1])
    like, unlike = (
        shipped.analyse(next(read_file(file))[1], sample=True).sample
        for file in (TIFINAGH / "unseen/0.jpg", PAGES / "latin.webp")
    )
    assert ours.screen(like).advice.scripts == {"Tfng"}
    assert ours.screen(unlike) == shipped.screen(unlike)


@pytest.mark.parametrize(
    ("earlier_lesson", "lesson", "reopened"),
    [
        (None, "Cyrl,false", 0),
        (None, "Grek,", 1),
        (None, "Cyrl,true", 1),
        ("Grek,", "Copt,", 1),
        ("Grek,", None, 1),
    ],
)
def test_screening_reopens_a_page_only_if_its_lessons_could_change_it(
    tmp_path, monkeypatch, earlier_lesson, lesson, reopened
):
    monkeypatch.setattr("scriptid.pipeline.planning.plan.CHECKED_SHARE", 0)  # which hides a miss
    archive = tmp_path / "archive"
    archive.mkdir()
    for name in ("cyrillic.webp", "tibetan.webp"):
        shutil.copy(PAGES / name, archive)

    def model_taught(row):
        if row is None:
            return "default"
        labels = tmp_path / "labels.csv"
        labels.write_text(f"file,script,handwritten\narchive/cyrillic.webp,{row}\n")
        scriptid.train(labels, tmp_path / row)
        return tmp_path / row

    index = tmp_path / "index"
    run_here(archive, index, model=model_taught(earlier_lesson), samples=True)
    summary = run_here(archive, index, model=model_taught(lesson), screen=True)
    assert (summary.pages_processed, summary.pages_screened) == (reopened, 2 - reopened)
    assert by_source(index)["cyrillic.webp"] == (lesson or "Cyrl").partition(",")[0]


def test_a_model_names_the_scans_that_it_was_taught_from(taught):
    digests = [next(read_file(file))[1].digest for file in TIFINAGH.glob("taught/*.jpg")]
    assert json.loads((taught[1] / "model.json").read_text())["taught_from"] == sorted(digests)


def test_variants_and_handwriting_come_out_as_they_were_taught(tmp_path):
    rows = {
        "fraktur": ("Latn", False),
        "nastaliq": ("Arab", False),
        "handwritten": ("Latn", False),
        "tibetan": ("Tibt", True),
    }
    files = [PAGES / f"{name}.webp" for name in rows]
    before = scriptid.identify(files)
    assert all(
        (p.script, p.handwritten) != row for p, row in zip(before, rows.values(), strict=True)
    )
    table = [f"{PAGES}/{name}.webp,{script},{hand}" for name, (script, hand) in rows.items()]
    (tmp_path / "labels.csv").write_text("\n".join(["file,script,handwritten", *table]))
    report = scriptid.train(tmp_path / "labels.csv", tmp_path / "model")
    after = scriptid.identify(files, model=tmp_path / "model")
    assert [(page.script, page.handwritten) for page in after] == [*rows.values()]
    assert report.not_learnt == []


def test_a_row_that_is_not_learnt_or_not_used_is_named_with_the_reason(cli, tmp_path):
    """One page cannot be in two scripts, so one of its rows must fail."""
    Image.new("L", (600, 800), 230).save(tmp_path / "blank.png")
    page = PAGES / "five-lines.webp"
    (tmp_path / "labels.csv").write_text(f"file,script\n{page},Thai\n{page},Laoo\nblank.png,Latn\n")
    status, _, err = cli("train", tmp_path / "labels.csv", tmp_path / "model")
    said = " ".join(err.split())
    assert status == 0
    assert "blank.png, page 1: no text was found" in said
    assert said.count("Not learnt:") == 1
    assert "five-lines.webp, page 1 is still" in said
