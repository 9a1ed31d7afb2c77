from pathlib import Path

import pytest
from PIL import Image

import scriptid
from scriptid.models import load_model
from tests.runs import ROOT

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
        f"{PAGES}/simplified.webp,Hani\n{PAGES}/five-lines.webp,Qaaa,200,20,240,200\n"
        "blank.png,Latn\n"
    )
    Image.new("L", (600, 800), 230).save(tmp_path / "blank.png")
    status, out, err = cli("train", tmp_path / "labels.csv", tmp_path / "model")
    assert (status, "none could be held back" in out, "no text was found" in err) == (0, True, True)
    files = PAGES / "simplified.webp", PAGES / "five-lines.webp"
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
