import importlib
import os

import pytest

from scriptid.training.rebuild import fingerprints
from scriptid.training.rebuild.stages import Stages


def test_a_stage_is_made_once_for_the_same_inputs(tmp_path):
    made = []
    for seed in (0, 0, 1, 0):
        value = Stages(tmp_path).value("lines", {"seed": seed}, lambda: made.append(1) or len(made))
        assert value == seed + 1
    assert len(made) == 2


def test_parts_are_made_by_other_processes_and_come_back_in_order(tmp_path):
    parts = [(f"part-{n}", {}, lambda n=n: (n, os.getpid())) for n in range(5)]
    numbers, makers = zip(*Stages(tmp_path).values(parts), strict=True)
    assert numbers == (0, 1, 2, 3, 4)
    assert os.getpid() not in makers


def test_the_error_of_a_part_reaches_the_caller(tmp_path):
    with pytest.raises(ZeroDivisionError):
        Stages(tmp_path).values([("good", {}, lambda: 1), ("bad", {}, lambda: 1 / 0)])


def test_a_stage_that_was_stopped_finds_its_own_work(tmp_path):
    def stopped(folder):
        (folder / "checkpoint").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Stages(tmp_path).folder("network", {}, stopped)
    found = []
    Stages(tmp_path).folder("network", {}, lambda f: found.append((f / "checkpoint").read_text()))
    assert found == ["half"]


def test_a_folder_changes_with_the_name_or_the_content_of_any_file(tmp_path):
    (tmp_path / "Latn").mkdir()
    file = tmp_path / "Latn/1.jpg"
    file.write_bytes(b"a")
    digests = [fingerprints.of_files(tmp_path)]
    file.write_bytes(b"b")
    digests.append(fingerprints.of_files(tmp_path))
    file.rename(tmp_path / "1.jpg")
    digests.append(fingerprints.of_files(tmp_path))
    assert len(set(digests)) == 3


def test_code_changes_with_what_it_imports_and_not_with_its_comments(tmp_path, monkeypatch):
    package = tmp_path / "lessons"
    package.mkdir()
    (package / "first.py").write_text("from lessons.second import RATE\n")
    second = package / "second.py"
    second.write_text("RATE = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(fingerprints, "PACKAGE", "lessons")
    first = importlib.import_module("lessons.first")
    before = fingerprints.of_code(first)
    second.write_text('"""Rates."""\n\nRATE = (1)  # a step\n')
    assert fingerprints.of_code(first) == before
    second.write_text("RATE = 2\n")
    assert fingerprints.of_code(first) != before
