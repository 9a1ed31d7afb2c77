import json
import pickle
import subprocess
import sys

import pytest

from scriptid.errors import ScriptidError
from scriptid.models import (
    SHIPPED,
    Model,
    describe,
    fingerprint,
    load_model,
    model_files,
)
from scriptid.models.description import FORMAT
from scriptid.scripts import SCRIPTS
from scriptid.vision.inputs import Channels


def test_the_shipped_model_is_small_and_knows_every_script():
    files = model_files()
    assert sum(map(len, files.values())) < 10_000_000
    assert set(SCRIPTS) < set(Model.from_files(files).analyser.classifier.classes)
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
        Model.from_files(files | {name: files[name][:-40]})


def test_a_newer_model_is_refused():
    with pytest.raises(ScriptidError, match="Upgrade"):
        Model.from_files(model_files() | {"model.json": json.dumps({"format": 99}).encode()})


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
        load_model()


def test_a_loaded_model_keeps_its_files_and_survives_pickling():
    model = load_model()
    assert model.files == model_files()
    assert load_model(model) is model
    assert pickle.loads(pickle.dumps(model)) == model == load_model(SHIPPED)


def test_a_description_of_format_1_gains_what_the_code_once_held():
    old = {"format": 1, "classes": ["Latn", "Zyyy", "Zxxx"], "lesson": {}}
    old["calibration"] = {"han": [0.4]}
    new = json.loads(describe({}, old))
    assert new["format"] == FORMAT
    assert new["outputs"]["classifier"] == Channels.in_order(3).stated()
    assert (new["calibration"]["strange_doubt"], new["adapter"]) == (0.11, {"threshold": 0})


def test_loading_a_model_changes_nothing_in_its_host():
    program = """
import os, cv2, numpy, threadpoolctl
def state():
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    return cv2.getNumThreads(), pools, dict(os.environ)
cv2.setNumThreads(3), threadpoolctl.threadpool_limits(2)
from scriptid.models import load_model
before = state()
load_model()
assert state() == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)
