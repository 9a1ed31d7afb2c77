"""What an operator sees of a run, on a real Prefect server."""

import json
import shutil

import pytest

from tests.runs import ROOT, Command
from tests.servers import wait_for
from tests.standin import write_pages

pytestmark = pytest.mark.usefixtures("standin")

SMALL_SHARDS = {"index.shards.SHARD_PAGES": 10}


class Seen:
    """A command's flow run, as the server has it."""

    def __init__(self, server, name, task_count):
        [self.run] = server.post("flow_runs/filter", flow_runs={"name": {"any_": [name]}})
        run_id = self.run["id"]

        def ended_tasks():
            tasks = server.of_run("task_runs", run_id)
            ended = [task for task in tasks if task["state_type"] in {"COMPLETED", "FAILED"}]
            return {task["name"]: task for task in ended} if len(ended) >= task_count else None

        self.tasks = wait_for(ended_tasks)
        self.artifacts = {found["key"]: found for found in server.of_run("artifacts", run_id)}
        self._logs = server.post("logs/filter", logs={"flow_run_id": {"any_": [run_id]}})

    def log(self, task=None):
        task_id = task and task["id"]
        return "\n".join(log["message"] for log in self._logs if log["task_run_id"] == task_id)


def test_a_run_shows_its_shards_its_progress_and_its_failed_pages(server, tmp_path):
    archive = tmp_path / "scans"
    for book in "abc":
        write_pages(archive / book, 10)
    (archive / "c/10.png").write_bytes(b"not a picture")
    arguments = "index", archive, tmp_path / "index", "--workers", 1
    with Command(*arguments, constants=SMALL_SHARDS, PREFECT_API_URL=server.api) as command:
        assert command.wait() == 3, command.err
    assert "30 analysed (1 failed)" in command.out

    seen = Seen(server, f"index {archive}", task_count=6)
    state = seen.run["state"]
    assert (state["type"], state["name"]) == ("COMPLETED", "PagesFailed")
    assert "30 analysed (1 failed)" in state["message"]
    shards = [seen.tasks.pop(f"Analysing shard {number:05}") for number in range(3)]
    assert seen.tasks.keys() == {"discover", "make_plan", "finish"}
    listing = seen.tasks["make_plan"]["task_inputs"]["listing"]
    assert seen.tasks["discover"]["id"] in [source["id"] for source in listing]
    assert all(shard["state"]["message"].startswith("10 pages in") for shard in shards)
    [troubled] = (shard for shard in shards if shard["state_name"] == "PagesFailed")
    assert "Failed: c/10.png (page 10 of its document): not an image" in seen.log(troubled)
    progress = seen.artifacts["scriptid-progress"]
    assert progress["data"] == 100
    for part in ("30 of 30 pages", "a second", "left", "3 of 3 shards"):
        assert part in progress["description"]
    [failure] = json.loads(seen.artifacts["scriptid-index-failures"]["data"])
    assert failure == {"source": "c/10.png", "page": 10, "error": "not an image in a known format"}


UNSTEADY = """
import sys
import scriptid
from scriptid.errors import FatalError
from scriptid.jobs import shards
from scriptid.pipeline import run
from tests.standin import StandIn

shards.RETRY_PAUSE = 0
troubles = [FatalError("The disk is full."), OSError("a hiccup")]

def index_shard(*arguments):
    raise troubles.pop()

run.index_shard = index_shard
try:
    scriptid.index_archive(*sys.argv[1:], model=StandIn(), workers=1)
except FatalError as error:
    sys.exit(str(error) != "The disk is full.")
sys.exit(1)
"""


def test_a_shard_is_retried_until_an_error_stops_the_run(server, tmp_path):
    write_pages(archive := tmp_path / "scans", 2)
    program = server.launch("python", "-c", UNSTEADY, archive, tmp_path / "i", PYTHONPATH=str(ROOT))
    assert program.wait(240) == 0

    seen = Seen(server, f"index {archive}", task_count=3)
    shard = seen.tasks["Analysing shard 00000"]
    assert (shard["run_count"], shard["state_type"]) == (2, "FAILED")
    assert "a hiccup" in seen.log(shard)
    assert seen.run["state_type"] == "FAILED"
    assert "The disk is full." in seen.run["state"]["message"]


@pytest.mark.parametrize(
    ("job", "tasks", "printed"),
    [
        ("export", {"plan_export", "Exporting shard 00000", "finish"}, "Files written: "),
        ("audit", {"plan_audit", "Auditing shard 00000", "finish"}, "document"),
    ],
)
def test_every_long_command_runs_as_its_flow(server, library, tmp_path, job, tasks, printed):
    index = shutil.copytree(library, tmp_path / "index {0}")
    own = [tmp_path / "out", "--format", "hocr"] if job == "export" else ["--format", "csv"]
    with Command(job, index, *own, "--workers", 1, PREFECT_API_URL=server.api) as command:
        assert command.wait() == 0, command.err
    assert printed in command.out

    seen = Seen(server, f"{job} {index}", task_count=3)
    assert (seen.run["state_name"], seen.tasks.keys()) == ("Completed", tasks)
    assert seen.artifacts[f"scriptid-{job}-progress"]["data"] == 100


def test_a_server_that_only_a_profile_names_gets_the_run(server, library, tmp_path):
    index = shutil.copytree(library, tmp_path / "profiled")
    profiles = f'active = "ours"\n[profiles.ours]\nPREFECT_API_URL = "{server.api}"\n'
    (tmp_path / "profiles.toml").write_text(profiles)
    with Command("audit", index, "--workers", 1, PREFECT_HOME=str(tmp_path)) as command:
        assert command.wait() == 0, command.err
    assert Seen(server, f"audit {index}", task_count=3).run["state_name"] == "Completed"


def test_with_no_server_to_show_it_on_an_export_does_not_wait_for_prefect(library, tmp_path):
    index = shutil.copytree(library, tmp_path / "index")
    arguments = ["export", index, tmp_path / "out", "--format", "hocr", "--workers", 1]
    with Command(*arguments, PREFECT_HOME=str(tmp_path), PYTHONPROFILEIMPORTTIME="1") as command:
        assert command.wait() == 0, command.err
    imported = {line.rpartition("|")[2].strip() for line in command.err.splitlines()}
    assert "distributed" in imported
    assert "prefect" not in imported
