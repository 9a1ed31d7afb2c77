import io
import json

import numpy as np
import pytest
from PIL import Image

import scriptid
from scriptid.methods import METHODS, method_named
from scriptid.methods.ribbons import ROWS
from scriptid.models import Model, describe, model_files
from tests.runs import ROOT, by_source

FOR_IMAGES = [method for method in METHODS if method != "strokes"]
PAGES = ROOT / "tests/vision/pages"
TAUGHT = {"latin": "Latn", "naskh": "Arab", "simplified-clean": "Hani", "tibetan": "Tibt"}


def labels_of(folder, scripts, top=0):
    """Label a band of each page, 250 pixels high."""
    rows = "".join(
        f"{PAGES}/{name}.webp,{code},0,{top},2000,250\n" for name, code in scripts.items()
    )
    (folder / f"{top}.csv").write_text(f"file,script,x,y,width,height\n{rows}")
    return folder / f"{top}.csv"


@pytest.mark.parametrize("method", FOR_IMAGES)
def test_one_example_a_script_teaches_the_rest_of_each_page(method, tmp_path):
    scriptid.train(labels_of(tmp_path, TAUGHT), tmp_path / "model", method=method)
    # The shipped network would be right too, so the same pages are taught under swapped names.
    swapped = dict(zip(TAUGHT, ("Tibt", "Latn", "Arab", "Hani"), strict=True))
    scriptid.train(labels_of(tmp_path, swapped), tmp_path / "swapped", method=method)
    files = [PAGES / f"{name}.webp" for name in TAUGHT]
    for name, scripts in (("model", TAUGHT), ("swapped", swapped)):
        pages = scriptid.identify(files, model=tmp_path / name)
        assert [page.script for page in pages] == [*scripts.values()]


@pytest.mark.parametrize("method", FOR_IMAGES)
@pytest.mark.parametrize("shape", ["speck", "solid", "noise"])
def test_a_scrap_gets_finite_scores(method, shape):
    rng, module = np.random.default_rng(0), method_named(method)
    ribbons = [(rng.random((ROWS, 300)) < 0.3).astype(np.uint8) for _ in range(2)]
    learnt = module.fit([*map(module.describe, ribbons)], np.arange(2))
    scrap = {"speck": np.zeros((ROWS, 11)), "solid": np.ones((ROWS, 12)), "noise": ribbons[0]}[
        shape
    ]
    scrap[20:23, :2] = 1
    scores = module.score(learnt, [module.describe(scrap.astype(np.uint8))])
    assert scores.shape == (1, 2)
    assert np.isfinite(scores).all()


def test_a_method_serves_an_index_and_keeps_rotation_blanks_and_words(cli, tmp_path):
    model, archive = tmp_path / "model", tmp_path / "scans"
    assert cli("train", labels_of(tmp_path, TAUGHT), model, "--method", "gabor")[0] == 0
    archive.mkdir()
    Image.open(PAGES / "latin.webp").rotate(180).save(archive / "turned.png")
    Image.new("L", (600, 800), 230).save(archive / "blank.png")
    options = {"model": model, "words": True, "prefect": False, "workers": 1}
    scriptid.index_archive(archive, tmp_path / "index", **options)
    assert by_source(tmp_path / "index") == {"turned.png": "Latn", "blank.png": "Zxxx"}
    assert by_source(tmp_path / "index", "rotation")["turned.png"] == 180
    assert scriptid.query(tmp_path / "index", level="word", script="Latn").num_rows > 20


def test_a_script_that_the_network_lacks_can_be_taught(tmp_path):
    labels = labels_of(tmp_path, {"latin": "Latn", "unknown": "Qaaa"})
    scriptid.train(labels, tmp_path / "model", method="templates")
    [page] = scriptid.identify(PAGES / "unknown.webp", model=tmp_path / "model")
    assert (page.script, page.rotation) == ("Qaaa", 0)


def test_a_pickle_in_a_model_is_never_loaded(tmp_path):
    scriptid.train(labels_of(tmp_path, TAUGHT), tmp_path / "model", method="glcm")
    files, arrays = model_files(str(tmp_path / "model")), io.BytesIO()
    np.savez(arrays, scripts=np.array([{"Latn"}], object))
    files["method.npz"] = arrays.getvalue()
    files["model.json"] = describe(files, json.loads(files["model.json"]))
    with pytest.raises(scriptid.ScriptidError, match="allow_pickle"):
        Model.from_files(files)


def test_an_unknown_method_or_a_single_script_is_refused_and_writes_nothing(cli, tmp_path):
    labels = labels_of(tmp_path, {"latin": "Latn"})
    status, _, err = cli("train", labels, tmp_path / "model", "--method", "gabour")
    assert (status, "log-gabor" in err) == (2, True)
    status, _, err = cli("train", labels, tmp_path / "model", "--method", "gabor")
    assert (status, "two scripts" in err) == (1, True)
    assert not list(tmp_path.glob("model/*"))
