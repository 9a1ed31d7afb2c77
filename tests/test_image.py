import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.runs import ROOT


def test_the_image_pins_each_dependency_to_a_version_that_it_allows():
    """docs/operating.md has the command that pins them again."""
    pins = dict(line.split("==") for line in (ROOT / "infra/constraints.txt").read_text().split())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier, needed
