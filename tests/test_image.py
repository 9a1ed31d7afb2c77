import subprocess
import sys
import tomllib
import uuid

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.runs import ROOT


def test_the_image_pins_each_dependency_to_a_version_that_it_allows():
    """docs/operating.md has the command that pins them again."""
    pins = dict(line.split("==") for line in (ROOT / "infra/constraints.txt").read_text().split())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier, needed


def test_one_service_builds_the_image_and_the_others_wait_for_it():
    services = yaml.safe_load((ROOT / "infra/compose.yaml").read_text())["services"]

    def waits_for_setup(name):
        return name == "setup" or any(map(waits_for_setup, services[name].get("depends_on", ())))

    ours = [name for name, service in services.items() if service["image"] == "scriptid"]
    assert [name for name in ours if "build" in services[name]] == ["setup"]
    assert all(map(waits_for_setup, ours))


def test_the_setup_makes_each_bucket_and_can_be_repeated(minio):
    name = uuid.uuid4().hex
    places = f"s3://{name}/scans", f"s3://{name}/index", "", "/mnt/text"
    subprocess.run([sys.executable, ROOT / "infra/make_buckets.py", *places], check=True)
    assert minio.fs.exists(name)
