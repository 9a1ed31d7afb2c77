"""The flow for a new model, deployed to a real Prefect server, with real models."""

import json

import pytest

import scriptid
from scriptid.models import describe, model_files
from tests.runs import ROOT, by_source, run_here

SCANS = {"Latn": "latin.webp", "Cyrl": "cyrillic.webp"}


@pytest.fixture(scope="module")
def deployment(server):
    places = dict.fromkeys(("SCRIPTID_ARCHIVE", "SCRIPTID_INDEX", "SCRIPTID_MODEL"), "unset")
    return server.deploy("new_model.yaml", **places)["try-model"]


@pytest.fixture
def confused(tmp_path):
    """The shipped model, made worse on purpose: it calls Cyrillic Greek, and Greek Cyrillic."""
    files = model_files()
    description = json.loads(files["model.json"])
    swapped = {"Cyrl": "Grek", "Grek": "Cyrl"}
    description["classes"] = [swapped.get(code, code) for code in description["classes"]]
    (folder := tmp_path / "confused").mkdir()
    for name, data in (files | {"model.json": describe(files, description)}).items():
        (folder / name).write_bytes(data)
    return str(folder)


def try_model(server, deployment, folder, old, new):
    """Index eight pages with `old` and check five. Return the state and verdict of trying `new`."""
    archive, index = folder / "scans", folder / "index"
    for script, name in SCANS.items():
        (archive / script).mkdir(parents=True)
        scan = (ROOT / "tests/vision/pages" / name).read_bytes()
        for number in range(4):
            (archive / script / f"{number}.webp").write_bytes(scan + bytes(number))
    run_here(archive, index, model=old)
    scriptid.accuracy(index, draw=5, seed=1)
    for row in scriptid.pending_checks(index).to_pylist():
        scriptid.correct(index, row["document"], row["page"], row["document"])
    places = {"archive": str(archive), "index": str(index)}
    flow_run = server.schedule(deployment, model=new, **places)
    server.start_worker().wait(300)
    [verdict] = server.of_run("artifacts", flow_run)
    return server.state_of(flow_run), verdict


def models_of(index):
    return {*by_source(index, "model").values(), scriptid.stats(index).settings.model}


def test_a_worse_model_is_stopped(server, deployment, confused, tmp_path):
    state, verdict = try_model(server, deployment, tmp_path, old="default", new=confused)
    assert (state["type"], state["name"]) == ("FAILED", "Rejected")
    assert "worse" in state["message"]
    assert {row["outcome"] for row in json.loads(verdict["data"])} == {"broken"}
    assert models_of(tmp_path / "index") == {scriptid.fingerprint_of("default")}


def test_a_better_model_is_rolled_out(server, deployment, confused, tmp_path):
    state, verdict = try_model(server, deployment, tmp_path, old=confused, new="default")
    assert (state["name"], "better" in verdict["description"]) == ("Completed", True)
    assert models_of(tmp_path / "index") == {scriptid.fingerprint_of("default")}
    assert scriptid.count(tmp_path / "index", script="Cyrl")["count"][0].as_py() == 4
