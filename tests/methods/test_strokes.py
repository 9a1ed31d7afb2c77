import numpy as np
import pytest

import scriptid
from tests.archive.formats.test_ink import STROKES, inkml, traces
from tests.runs import ROOT


def test_the_order_of_strokes_tells_apart_drawings_that_look_the_same(tmp_path):
    rng, rows = np.random.default_rng(0), ["file,script"]
    for script, way in (("Latn", 1), ("Hebr", -1)):
        for number in range(4):
            strokes = [(s + rng.normal(0, 2, s.shape)).round(1)[::way] for s in STROKES[::way]]
            (tmp_path / f"{script}{number}.inkml").write_text(inkml(traces(strokes=strokes)))
        rows += [f"{script}{number}.inkml,{script}" for number in range(3)]
    (tmp_path / "labels.csv").write_text("\n".join(rows))

    scriptid.train(tmp_path / "labels.csv", tmp_path / "model", method="strokes")

    scan = ROOT / "tests/vision/pages/word.webp"
    files = tmp_path / "Latn3.inkml", tmp_path / "Hebr3.inkml", scan
    latin, hebrew, image = scriptid.identify(files, model=tmp_path / "model")
    assert (latin.script, hebrew.script) == ("Latn", "Hebr")
    assert "reads only pen strokes" in image.error

    (tmp_path / "scans.csv").write_text(f"file,script\n{scan},Latn")
    with pytest.raises(scriptid.ScriptidError, match="reads only pen strokes"):
        scriptid.train(tmp_path / "scans.csv", tmp_path / "other", method="strokes")
