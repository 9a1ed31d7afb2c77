"""A tiny training, with three fonts that are really fetched, from nothing to a model."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import scriptid
from scriptid.errors import ScriptidError
from scriptid.training.networks import fitting
from scriptid.training.networks.classifier import Classifier
from scriptid.training.networks.feeding import Schedule
from scriptid.training.networks.muon import Muon
from scriptid.training.synthesis import downloads
from tests.programs import require

TINY = Path(__file__).with_name("tiny")
PAGE = Path(__file__).parents[2] / "samples/archive/europe/letter.jpg"


def rebuild(folder, recipe, *options):
    """Return the stages that were made. The folder is named as `make model` names it."""
    (folder / "recipe.toml").write_text(recipe)
    command = [sys.executable, "-m", "scriptid.training.rebuild", "build/training", *options]
    command += ["--packages", TINY / "packages.toml", "--recipe", "recipe.toml"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return set(re.findall(r"Making .*/([\w-]+)-\w{12}$", done.stderr, re.MULTILINE))


def test_a_model_is_made_from_nothing_and_only_what_changed_is_made_again(tmp_path):
    require(shutil.which("npm"), "npm is not installed")
    recipe = (TINY / "recipe.toml").read_text()
    assert rebuild(tmp_path, recipe) >= {"materials", "classifier", "scout", "detector"}
    folder = tmp_path / "build/training/model"
    (page,) = scriptid.identify(PAGE, model=scriptid.load_model(folder))
    assert page.status == "ok"
    record = json.loads((folder / "model.json").read_text())["training"]
    assert record["arguments"]["classifier_steps"] == 4
    assert record["stages"]["classifier"] == [record["commit"]]
    assert record["data"]["packages"]

    longer = recipe.replace("scout_steps = 4", "scout_steps = 5")
    assert rebuild(tmp_path, longer, "--only", "scout") == {"scout", "scout-onnx"}


def batch(rng):
    arrays = np.random.default_rng(rng.randrange(1000))
    windows = arrays.standard_normal((4, 1, 32, 128), np.float32)
    labels = [arrays.integers(0, 2, shape) for shape in ((4, 8), 4, 4, 4, (4, 8, 3))]
    return [windows, *labels]


def test_a_training_that_was_stopped_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", -1)

    schedule = Schedule(steps=7, repeats=2, remembered_gigabytes=8e-5, seed=0)  # three steps' worth

    def train(folder, batches):
        folder.mkdir(exist_ok=True)
        torch.manual_seed(0)
        network = Classifier(8, 8, 8)
        fitting.fit(network, batches, schedule, folder)
        return network.state_dict()

    asked = []

    def stopping(rng):
        asked.append(rng)
        if len(asked) == 6:
            raise KeyboardInterrupt
        return batch(rng)

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "stopped", stopping)
    resumed = train(tmp_path / "stopped", stopping)
    assert len(asked) == 6 + 1 + 2 + 3  # one to size the memory, two to refill it, and steps 5 to 7
    torch.testing.assert_close(resumed, train(tmp_path / "whole", batch), rtol=0, atol=0)


def test_muon_steps_equally_far_in_every_direction():
    torch.manual_seed(0)
    kernel = torch.nn.Parameter(torch.zeros(8, 4, 3, 3))
    kernel.grad = torch.randn(8, 4, 3, 3) * torch.logspace(0, -1, 8)[:, None, None, None]
    optimiser = Muon([kernel], weight_decay=0)
    optimiser.param_groups[0]["lr"] = 1
    optimiser.step()
    assert torch.linalg.svdvals(kernel.flatten(1)).tolist() == pytest.approx([1.2] * 8, rel=0.01)
    assert (kernel * kernel.grad).sum() < 0


def test_a_debian_font_is_fetched_into_a_relative_folder(tmp_path, monkeypatch):
    require(shutil.which("apt-get"), "this is not Debian")
    monkeypatch.chdir(tmp_path)
    shown = subprocess.check_output(["apt-cache", "show", "fonts-lohit-guru"], text=True)
    version = re.search("^Version: (.*)", shown, re.MULTILINE)[1]
    packages = tmp_path / "packages.toml"
    packages.write_text(f'debian_fonts = "fonts-lohit-guru={version} fonts-lohit-orya=0.0"')
    with pytest.raises(ScriptidError, match=r"fonts-lohit-orya=0\.0` failed"):
        downloads.fetch(Path("materials"), packages)
    assert [file.name for file in Path().glob("materials/fonts/*/*")] == ["Lohit-Gurmukhi.ttf"]
