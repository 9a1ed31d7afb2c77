import json

import pytest

from scriptid.errors import ScriptidError
from scriptid.models import fingerprint, model_files, model_from_files
from scriptid.scripts import SCRIPTS


def test_the_shipped_model_is_small_and_knows_every_script():
    files = model_files()
    assert sum(map(len, files.values())) < 10_000_000
    assert set(SCRIPTS) < set(model_from_files(files).analyser.classifier.classes)
    assert len(SCRIPTS) == 39


def test_a_copy_has_the_same_fingerprint_and_any_change_another(tmp_path):
    files = model_files()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    assert fingerprint(model_files(str(tmp_path))) == fingerprint(files)
    assert all(
        fingerprint(files | {name: b" " + files[name]}) != fingerprint(files) for name in files
    )


@pytest.mark.parametrize("name", ["model.json", "detector.onnx", "classifier.onnx", "scout.onnx"])
def test_a_damaged_model_is_refused_by_name(name):
    files = model_files()
    with pytest.raises(ScriptidError, match=f"{name} is damaged"):
        model_from_files(files | {name: files[name][:-40]})


def test_a_newer_model_is_refused():
    with pytest.raises(ScriptidError, match="Upgrade"):
        model_from_files(model_files() | {"model.json": json.dumps({"format": 99}).encode()})


def test_a_missing_model_says_what_is_needed(tmp_path):
    with pytest.raises(ScriptidError, match="no model at"):
        model_files(str(tmp_path))


@pytest.mark.parametrize(
    ("device", "advice"), [("cuda", "onnxruntime-gpu"), ("gpu", "cpu or cuda")]
)
def test_a_device_that_is_not_there_is_refused(monkeypatch, device, advice):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    monkeypatch.setenv("SCRIPTID_DEVICE", device)
    with pytest.raises(ScriptidError, match=advice):
        model_from_files(model_files())
