import json
from pathlib import Path

import matplotlib
import pytest
from PIL import Image
from typer.testing import CliRunner

import scriptid
from scriptid.cli import app
from scriptid.training.evaluation.metrics import Answer, summarise

PAGES = Path(__file__).parents[1] / "vision/pages"


def test_pages_and_boxes_are_compared_with_their_labels(tmp_path):
    rows = map(json.loads, (PAGES / "labels.jsonl").read_text("utf-8").splitlines())
    line = next(row for row in rows if row["file"] == "one-line.webp")["lines"][9]
    (tmp_path / "labels.csv").write_text(
        "file,script,page,x,y,width,height\n"
        f"{PAGES}/simplified-clean.webp,Hani\n{PAGES}/latin.webp,Greek\n{PAGES}/latin.webp,Latin,2\n"
        f"{PAGES}/one-line.webp,Hebrew,,{line['x']},{line['y']},{line['width']},{line['height']}\n"
        "gone.jpg,Latin\n"
    )
    arguments = ["evaluate", str(tmp_path / "labels.csv"), "--draw", str(tmp_path / "charts")]
    done = CliRunner().invoke(app, [*arguments, "--json"])
    found = json.loads(done.stdout)
    assert done.exit_code == 3
    assert found["confusion"] == {"Grek": {"Latn": 1}, "Hani": {"Hans": 1}, "Hebr": {"Hebr": 1}}
    assert len(found["failures"]) == 2
    assert "66.7% right of 3" in CliRunner().invoke(app, arguments).stdout
    assert [Image.open(file).format for file in (tmp_path / "charts").iterdir()] == ["PNG"] * 3


def test_calibration_is_the_gap_between_confidence_and_accuracy():
    answers = [Answer("", 1, "Latn", script, 0.8) for script in ("Latn", "Grek")]
    found = summarise([*answers, *[Answer("", 1, "Latn", "Latn", 1.0)] * 2])
    assert list(found.calibration) == ["0.7-0.9", "0.99-1"]
    assert found.calibration_error == pytest.approx(0.15)


@pytest.fixture(scope="module")
def fonts():
    return Path(matplotlib.get_data_path(), "fonts/ttf")


def test_rendered_pages_are_seeded_and_match_their_labels(tmp_path, fonts):
    options = {"count": 4, "scripts": "greek,georgian", "materials": fonts}
    pages = scriptid.synth(tmp_path / "a", **options)
    assert pages == scriptid.synth(tmp_path / "b", **options)
    assert (tmp_path / "a/00003.jpg").read_bytes() == (tmp_path / "b/00003.jpg").read_bytes()
    assert [page.script for page in pages] == ["Geor", "Grek"] * 2
    assert scriptid.evaluate(tmp_path / "a/labels.jsonl").overall.accuracy >= 0.75


def test_synth_overwrites_nothing_and_names_a_missing_font(tmp_path, fonts):
    with pytest.raises(scriptid.ScriptidError, match="No font was found for Taml"):
        scriptid.synth(tmp_path, scripts="tamil", materials=fonts)
    (tmp_path / "labels.jsonl").write_text("mine")
    with pytest.raises(scriptid.ScriptidError, match="not empty"):
        scriptid.synth(tmp_path, materials=fonts)
