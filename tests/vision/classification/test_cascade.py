"""The scout, beside the same model without one."""

import json

import pytest

from scriptid.archive import read_file
from scriptid.models import Model, describe, model_files
from scriptid.vision.inputs import FrameNetwork
from tests.runs import ROOT


def analysed(files, page, monkeypatch):
    """Return a page's analysis, and how many windows the larger network read."""
    model, counts, run = Model.from_files(files), [], FrameNetwork.logits

    def counting(network, windows):
        counts.append(len(windows) * (network is model.analyser.classifier._network))
        return run(network, windows)

    with monkeypatch.context() as patch:
        patch.setattr(FrameNetwork, "logits", counting)
        [(_, scan)] = read_file(ROOT / f"tests/vision/pages/{page}.webp")
        return model.analyse(scan), sum(counts)


@pytest.mark.parametrize(
    ("page", "most"),
    [
        *[("latin", 0.6), ("alternating", 0.9), ("unknown", 1), ("handwritten", 1)],
        pytest.param("naskh", 0.6, marks=pytest.mark.xfail(reason="this type looks like a hand")),
    ],
)
def test_it_saves_work_on_clear_print_and_changes_no_label(page, most, monkeypatch):
    files = model_files()
    alone = {name: data for name, data in files.items() if name != "scout.onnx"}
    alone["model.json"] = describe(alone, json.loads(files["model.json"]))
    (quick, few), (careful, all_) = (analysed(f, page, monkeypatch) for f in (files, alone))
    assert [r.script for r in quick.regions] == [r.script for r in careful.regions]
    assert quick.confidence == pytest.approx(careful.confidence, abs=0.03)
    assert few <= most * all_
