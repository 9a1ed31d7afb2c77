import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.cli import app
from scriptid.cli.text import printable
from tests.standin import page, write_pages

pytestmark = pytest.mark.usefixtures("standin")


@pytest.mark.parametrize("command", [[], *([c.callback.__name__] for c in app.registered_commands)])
def test_every_help_has_an_example(cli, command):
    status, out, _ = cli(*command, "--help")
    assert status == 0
    assert " ".join(["scriptid", *command]) in out.partition("Example")[2]


def test_the_command_line_starts_without_a_heavy_import():
    code = "import sys, scriptid.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"numpy", "pyarrow", "duckdb", "dask", "prefect", "fsspec", "PIL", "rich"}


def test_index_ends_with_one_object_and_says_whether_pages_failed(cli, cluster, tmp_path):
    write_pages(tmp_path / "scans", 2, "Taml")
    (tmp_path / "scans/3.png").write_bytes(b"")
    command = "index", tmp_path / "scans", tmp_path / "index", "--no-prefect"
    command += "--scheduler", cluster.scheduler.address

    status, out, _ = cli(*command, "--dry-run")
    assert (status, "3 found, 3 to analyse" in out) == (0, True)
    status, out, messages = cli(*command, "--json")
    expected = {"pages_processed": 3, "pages_unchanged": 0, "pages_removed": 0, "pages_failed": 1}
    assert (status, expected.items() <= json.loads(out).items()) == (3, True)
    assert "3 of 3 pages" in messages
    assert "Failed: 3.png" in messages
    status, out, _ = cli(*command)
    assert (status, "3 unchanged" in out, "Tamil (Taml)" in out) == (0, True, True)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ([], 1, "nowhere"),
        (["--workers", 0], 2, "--workers"),
        (["--expect", "Klingon"], 2, "Klingon"),
    ],
)
def test_index_exits_with_the_cause(cli, tmp_path, options, status, cause):
    found, out, message = cli("index", tmp_path / "nowhere", tmp_path / "index", *options)
    assert (found, out, cause in message) == (status, "", True)


def test_identify_prints_a_record_for_every_page_failed_or_not(cli, tmp_path):
    files = [tmp_path / name for name in ("empty.png", "missing.png", "good.png")]
    files[0].write_bytes(b"")
    files[2].write_bytes(page("Hebr"))

    status, out, _ = cli("identify", *files, "--json", "--words", "--expect", "hebrew")

    empty, missing, good = records = [json.loads(line) for line in out.splitlines()]
    assert status == 3
    assert [record["source"] for record in records] == list(map(str, files))
    assert (empty["status"], missing["status"], good["status"]) == ("failed", "failed", "ok")
    assert (good["scripts"], good["confidence"]) == ([{"script": "Hebr", "share": 1.0}], 0.95)
    assert [region["level"] for region in good["regions"]] == ["block", "line", "word"]
    assert cli("identify", files[2])[:2] == (
        0,
        f"{files[2]}, page 1: Hebrew (Hebr), confidence 0.90\n",
    )


def test_pages_with_one_name_get_a_picture_each(cli, tmp_path):
    for book in "ab":
        write_pages(tmp_path / book, 1)
    files = tmp_path / "a/1.png", tmp_path / "b/../b/1.png"
    assert cli("identify", *files, "--draw", tmp_path / "out")[0] == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "1.png-0001.jpg",
        "1.png-0001~2.jpg",
    }


@given(st.text(st.characters()))
def test_printed_text_holds_no_control_character(text):
    shown = printable(text)
    assert not any(byte < 32 or byte == 127 for byte in shown.encode())
    assert shown == text or not text.isprintable()
