import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.cli import app
from scriptid.cli.text import printable
from tests.here import working_here
from tests.standin import write_pages

pytestmark = pytest.mark.usefixtures("standin")


@pytest.mark.parametrize("command", [[], *([c.callback.__name__] for c in app.registered_commands)])
def test_every_help_has_an_example(cli, command):
    status, out, _ = cli(*command, "--help")
    assert status == 0
    assert " ".join(["scriptid", *command]) in out.partition("Example")[2]


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("export index out --format pdf --format alto", "--format"),
        ("index scans index --model one --model=other", "--model"),
    ],
)
def test_a_second_value_for_an_option_is_refused(cli, tmp_path, monkeypatch, command, option):
    monkeypatch.chdir(tmp_path)
    assert cli(*command.split()) == (2, "", f"Error: {option} can be given only once.\n")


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
    status, out, messages = cli(*command)
    assert (status, "3 unchanged" in out, "Tamil (Taml)" in out) == (0, True, True)
    assert "with those of earlier runs: 1." in messages
    assert out.split()[-2:] == ["Failed", "1"]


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


@pytest.mark.parametrize("command", [["--verbose", "stats"], ["stats", "-v"]])
def test_verbose_shows_the_log_before_or_after_the_command(command, tmp_path):
    def messages(*arguments):
        program = [sys.executable, "-m", "scriptid", *arguments, tmp_path]
        return subprocess.run(program, capture_output=True, text=True).stderr

    assert "DEBUG scriptid.cli" in messages(*command)
    assert messages("stats").startswith("Error: There is no index")


@given(st.text(st.characters()))
def test_printed_text_holds_no_control_character(text):
    shown = printable(text)
    assert not any(byte < 32 or byte == 127 for byte in shown.encode())
    assert shown == text or not text.isprintable()


def test_a_file_named_in_place_of_its_document_is_answered_with_its_place(cli, library):
    status, _, message = cli("correct", library, "hindi/2.png", 1, "Beng")
    assert (status, "page 2 of the document 'hindi'" in message) == (2, True)


@pytest.mark.parametrize(
    "command", ["export {index} {out} --format alto", "route {index} {out}", "audit {index}"]
)
def test_a_mistyped_document_is_an_error(cli, library, tmp_path, command):
    arguments = [word.format(index=library, out=tmp_path / "out") for word in command.split()]
    with working_here():
        status, _, message = cli(*arguments, "--document", "hnidi")
    assert (status, "No document matches hnidi" in message) == (2, True)
    assert not [*tmp_path.glob("out/*")]
