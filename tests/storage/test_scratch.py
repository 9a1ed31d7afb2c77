import os
import signal
import subprocess
import sys

import psutil

from scriptid.storage.scratch import scratch_folder
from tests.servers import wait_for

HOLDER = """
from scriptid.storage.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "spilled").write_text("rows")
    print(folder, flush=True)
    input()
"""


def test_a_folder_goes_as_soon_as_its_process_group_is_killed(tmp_path):
    (parent := tmp_path / "it's $HOME").mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"TMPDIR": str(parent)},
        start_new_session=True,
    ) as holder:
        holder.stdout.readline()
        assert list(parent.rglob("spilled"))
        os.killpg(holder.pid, signal.SIGKILL)
    wait_for(lambda: not list(parent.iterdir()))


def test_what_a_power_cut_leaves_is_swept_and_a_living_folder_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", None)
    (tmp_path / "scriptid-of-a-user").mkdir()
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", HOLDER], **options) as living,
        subprocess.Popen([sys.executable, "-c", HOLDER], **options) as killed,
    ):
        kept, _ = (process.stdout.readline().strip() for process in (living, killed))
        [cleaner] = psutil.Process(killed.pid).children()
        cleaner.kill()
        killed.kill()
        killed.wait()
        with scratch_folder():
            assert [str(path.parent) for path in tmp_path.rglob("spilled")] == [kept]
        living.communicate("\n")
    assert [path.name for path in tmp_path.iterdir()] == ["scriptid-of-a-user"]
