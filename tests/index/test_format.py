"""An index of each released format must open whole in every later release.

`format-1` holds two models, a pinned page, a removed page, a failed page and three corrections.
Never write it again: a new format gets a new folder.
"""

import json
import shutil
from pathlib import Path

import pytest

import scriptid
from tests.runs import contents, counts

KEPT = Path(__file__).with_name("format-1")


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(KEPT, tmp_path / "kept")


def assert_whole(index):
    """Later releases may add columns."""
    expected = json.loads((KEPT / "expected.json").read_text())
    found = {level: scriptid.query(index, level=level) for level in ("page", "block", "line")}
    found |= {"corrections": scriptid.corrections(index), "skipped": scriptid.skipped(index)}
    for name, table in found.items():
        assert table.select(expected[name][0]).to_pylist() == expected[name]


def test_it_opens_whole(kept):
    assert_whole(kept / "index")
    own, tried = scriptid.list_models(kept / "index")
    assert (own.results, tried.results) == (4, 1)
    assert scriptid.diff(kept / "index", own.fingerprint, tried.fingerprint).pages_changed == 1


def test_a_run_carries_on_from_it_and_loses_nothing(run, kept):
    assert counts(run(kept / "scans", kept / "index", moved=True)) == (0, 4, 0)
    assert_whole(kept / "index")

    (kept / "removed.png").rename(kept / "scans/book/5.png")
    assert counts(run(kept / "scans", kept / "index", moved=True)) == (0, 5, 0)
    [back] = [row for row in contents(kept / "index")[0].values() if row["page"] == 5]
    assert (back["script"], back["corrected"]) == ("Thai", True)
