"""Real servers on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import time
import uuid
from pathlib import Path

import s3fs

TOOLS = Path(__file__).parents[1] / ".tools/bin"  # where `make test` installs MinIO
MINIO = shutil.which("minio", path=TOOLS) or shutil.which("minio")
KEY = "test-access-key"
SECRET = "test-secret-key"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=180):
    """Return `condition()` once it is true. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Minio:
    """A MinIO server that can be stopped, and started again on the same port and data."""

    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": self.url,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.fs = s3fs.S3FileSystem(
            key=KEY, secret=SECRET, endpoint_url=self.url, use_listings_cache=False
        )

    def start(self):
        self.process = subprocess.Popen(
            [
                *(MINIO, "server", self.folder / "data", "--quiet"),
                *("--address", f"127.0.0.1:{self.port}", "--certs-dir", self.folder / "certs"),
            ],
            env=os.environ
            | {
                "MINIO_ROOT_USER": KEY,
                "MINIO_ROOT_PASSWORD": SECRET,
                "MINIO_UPDATE": "off",
                "MINIO_CALLHOME_ENABLE": "off",
                "MINIO_BROWSER": "off",
            },
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_for(lambda: is_listening(self.port) and self._is_ready())

    def _is_ready(self):
        try:
            self.fs.call_s3("list_buckets")
        except OSError:
            return False
        return True

    def stop(self):
        self.process.kill()
        self.process.wait()

    def new_bucket(self):
        name = uuid.uuid4().hex
        self.fs.mkdir(name)
        return f"s3://{name}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
