import subprocess
import sys

from scriptid.storage.scratch import scratch_folder

HOLDER = """
from scriptid.storage.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "spilled").write_text("rows")
    print(folder, flush=True)
    input()
"""


def test_a_killed_process_s_folder_goes_and_a_living_one_s_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", None)
    (tmp_path / "scriptid-of-a-user").mkdir()
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", HOLDER], **options) as living,
        subprocess.Popen([sys.executable, "-c", HOLDER], **options) as killed,
    ):
        kept, _ = (process.stdout.readline().strip() for process in (living, killed))
        killed.kill()
        killed.wait()
        with scratch_folder():
            assert [str(path.parent) for path in tmp_path.rglob("spilled")] == [kept]
        living.communicate("\n")
    assert [path.name for path in tmp_path.iterdir()] == ["scriptid-of-a-user"]
