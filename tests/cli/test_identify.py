import json
import re
import shutil
import subprocess
import sys

import psutil

from tests.runs import ROOT

TAMIL = ROOT / "samples/archive/south-asia/tamil.jpg"


def test_identify_prints_a_record_for_every_page_failed_or_not(cli, tmp_path):
    files = [tmp_path / "empty.png", tmp_path / "missing.png", TAMIL]
    files[0].write_bytes(b"")

    status, out, _ = cli("identify", *files, "--json", "--words", "--expect", "tamil")

    empty, missing, good = records = [json.loads(line) for line in out.splitlines()]
    assert status == 3
    assert [record["source"] for record in records] == list(map(str, files))
    assert (empty["status"], missing["status"], good["status"]) == ("failed", "failed", "ok")
    assert good["scripts"] == [{"script": "Taml", "share": 1.0}]
    assert {region["level"] for region in good["regions"]} == {"block", "line", "word"}


def test_identify_prints_a_line_a_page(cli):
    status, out, _ = cli("identify", TAMIL)
    assert status == 0
    assert re.fullmatch(
        rf"{TAMIL}, page 1: Tamil \(Taml\), confidence \d\.\d\d; turned by 90 degrees\n", out
    )


def test_pages_with_one_name_get_a_picture_each(cli, tmp_path):
    for book in "ab":
        (tmp_path / book).mkdir()
        shutil.copy(TAMIL, tmp_path / book / "1.jpg")
    files = tmp_path / "a/1.jpg", tmp_path / "b/../b/1.jpg"
    assert cli("identify", *files, "--draw", tmp_path / "out")[0] == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "1.jpg-0001.jpg",
        "1.jpg-0001~2.jpg",
    }


def test_several_workers_give_the_same_records_and_end_with_their_parent(tmp_path):
    def command(workers, *files):
        return [
            sys.executable,
            "-m",
            "scriptid",
            "identify",
            "--json",
            "--workers",
            workers,
            *files,
        ]

    files = [*sorted(TAMIL.parents[1].glob("[eh]*/*")), tmp_path / "missing.png"]
    alone, together = (subprocess.run(command(n, *files), capture_output=True) for n in "12")
    assert (together.returncode, together.stdout) == (3, alone.stdout)

    with subprocess.Popen(command("2", *100 * [TAMIL]), stdout=subprocess.PIPE) as process:
        for _ in range(2):
            process.stdout.readline()
        assert len(psutil.Process(process.pid).children()) == 2
        process.kill()
        process.stdout.read()  # ends only when no process holds the pipe
