"""The shipped model on the sample archive."""

import json
from dataclasses import asdict

import scriptid
from tests.runs import ROOT, Command, contents

SAMPLES = ROOT / "samples"


def test_the_index_of_the_samples_is_right_and_agrees_with_identify(cluster, index):
    address = cluster.scheduler.address
    summary = scriptid.index_archive(SAMPLES / "archive", index, prefect=False, scheduler=address)
    labels = [json.loads(line) for line in (SAMPLES / "labels.jsonl").read_bytes().splitlines()]
    assert (summary.pages_processed, summary.pages_failed) == (len(labels), 0)

    found = scriptid.query(index, script="devanagari")["source"].to_pylist()
    expected = {row["file"] for row in labels if "Deva" in row["scripts"]}
    assert {f"archive/{source}" for source in found} == expected != set()

    pages, regions = contents(index)
    for row in pages.values():
        [page] = scriptid.identify(SAMPLES / "archive" / row["source"])
        answer = asdict(page) | {"scripts": [asdict(share) for share in page.scripts]}
        for column in ("width", "dpi", "rotation", "script", "confidence", "scripts", "model"):
            assert row[column] == answer[column]
        for region in page.regions:
            stored = regions.pop((row["page_id"], region.level, region.order))
            assert stored == stored | json.loads(json.dumps(asdict(region)))
    assert not regions


def test_onnx_runtime_keeps_no_device_id_and_no_events_to_upload(tmp_path, monkeypatch):
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    scan = next((SAMPLES / "archive").rglob("*.jpg"))
    with Command("identify", scan, HOME=str(tmp_path)) as command:
        assert command.wait() == 0, command.err
    assert not list(tmp_path.iterdir())


def test_a_worker_loads_the_model_once_for_all_its_batches(tmp_path):
    options = "--no-prefect", "--workers", 1, "--verbose"
    with Command("index", ROOT / "samples/archive", tmp_path / "index", *options) as command:
        command.wait()
        assert command.err.count("Loaded model") == 2  # by the driver and by the worker
