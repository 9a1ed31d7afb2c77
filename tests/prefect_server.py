"""A real Prefect server on loopback, with workers and deployments, for tests and benchmarks."""

import os
import shutil
import signal
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from tests.runs import ROOT
from tests.servers import free_port, is_listening, wait_for

POOL = "scriptid"


class PrefectServer:
    """A server that can be killed, and started again on the same port and database."""

    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.port = free_port()
        self.api = f"http://127.0.0.1:{self.port}/api"
        self.environment = {
            "PREFECT_API_URL": self.api,
            "PREFECT_HOME": str(self.folder / "prefect"),
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(self.folder / "ui"),  # as in the image
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",  # slow, and no flow uses a block
            "DO_NOT_TRACK": "1",
            "PREFECT_TEST_MARK": uuid.uuid4().hex,  # by which its processes are found
            **environment,
        }
        self.project = shutil.copytree(ROOT / "flows", self.folder / "project/flows").parent

    def __enter__(self):
        self.start()
        self.post("work_pools/", name=POOL, type="process")
        return self

    def __exit__(self, *_):
        self.kill_everything()

    def launch(self, program, *arguments, **environment):
        """Start one of this environment's programs, in the project's folder."""
        return subprocess.Popen(
            [Path(sys.executable).with_name(program), *map(str, arguments)],
            cwd=self.project,
            env=os.environ | self.environment | environment,
            start_new_session=True,
        )

    def start(self):
        self.process = self.launch("prefect", "server", "start", "--port", self.port)
        wait_for(lambda: is_listening(self.port))

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def kill_everything(self):
        """End the server and all that was launched beside it at once, as a power cut does."""
        mark = self.environment["PREFECT_TEST_MARK"]
        ours = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("PREFECT_TEST_MARK") == mark:
                    process.suspend()
                    ours.append(process)
        for process in ours:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        wait_for(lambda: not is_listening(self.port))

    def post(self, path, **body):
        """Call the server's API, and return its JSON answer.

        The server answers 503 while its own services hold the SQLite database, as just after a
        start. Its protocol leaves it to the client to ask again, which Prefect's client does.
        """
        from prefect.client.base import PrefectHttpxSyncClient  # slow to import

        with PrefectHttpxSyncClient(timeout=120) as client:
            response = client.post(f"{self.api}/{path}", json=body)
        return response.json() if response.content else None

    def deploy(self, file, **environment):
        """Deploy a file in `flows/`, and return all deployments by name, with schedules paused."""
        arguments = "--no-prompt", "deploy", "--all", "--prefect-file", f"flows/{file}"
        assert self.launch("prefect", *arguments, **environment).wait(240) == 0
        deployments = {found["name"]: found for found in self.post("deployments/filter")}
        for deployment in deployments.values():
            if deployment["schedules"]:
                self.post(f"deployments/{deployment['id']}/pause_deployment")
        return deployments

    def schedule(self, deployment, **parameters):
        """Schedule a run for now, as the deployment's own schedule would, and return its id."""
        path = f"deployments/{deployment['id']}/create_flow_run"
        return self.post(path, parameters=parameters)["id"]

    def start_worker(self, **environment):
        """Start a worker that runs what is due, and then ends."""
        arguments = "worker", "start", "--pool", POOL, "--run-once"
        return self.launch("prefect", *arguments, **environment)

    def of_run(self, kind, flow_run):
        """Return a flow run's task runs or artifacts, or for `flow_runs` the run itself."""
        return self.post(f"{kind}/filter", flow_runs={"id": {"any_": [flow_run]}})

    def state_of(self, flow_run):
        [found] = self.of_run("flow_runs", flow_run)
        return found["state"]
