import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.runs import ROOT

WITHOUT_WHEELS = {"av", "pikepdf"}


@pytest.mark.parametrize(
    ("platform", "release", "left_out"),
    [
        ("linux", "5.15.0-122-generic", set()),
        ("linux", "6.22.0", set()),
        ("darwin", "22.6.0", WITHOUT_WHEELS),
        ("darwin", "23.1.0", WITHOUT_WHEELS),
        ("darwin", "24.0.0", set()),
    ],
)
def test_only_an_older_mac_goes_without_a_dependency(platform, release, left_out):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    machine = {"sys_platform": platform, "platform_release": release}
    needs = map(Requirement, project["dependencies"])
    assert {n.name for n in needs if n.marker and not n.marker.evaluate(machine)} == left_out


WITHOUT_THEM = """
import sys
sys.modules.update(av=None, pikepdf=None)
import scriptid
for name in scriptid.__all__:
    getattr(scriptid, name)
for file in sys.argv[1:]:
    print(*(page.script or page.error for page in scriptid.identify(file)))
"""


def test_scans_are_labelled_without_them_and_a_video_names_what_is_missing(tmp_path):
    files = [ROOT / "samples/archive/europe" / name for name in ("greek.webp", "russian.pdf")]
    (clip := tmp_path / "clip.mp4").write_bytes(b"\0\0\0\x20ftypisom")
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_THEM, *files, clip], text=True)
    image, pdf, video = printed.splitlines()
    assert (image, pdf) == ("Grek", "Cyrl")
    assert video.startswith("a library that reads video is missing")
