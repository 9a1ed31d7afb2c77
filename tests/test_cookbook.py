import os
import re
import subprocess
import sys
from pathlib import Path

from tests.programs import require, tesseract_models
from tests.runs import ROOT


def test_every_recipe_runs(tmp_path):
    require({"Latin", "Devanagari"} <= tesseract_models(), "Tesseract's models are not installed")
    (tmp_path / "samples").symlink_to(ROOT / "samples")
    text = (ROOT / "docs/cookbook.md").read_text()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.S):
        program = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}[language]
        environment = os.environ | {"PATH": path}
        done = subprocess.run(
            [*program, code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert (done.returncode, "Nothing matches" in done.stderr) == (0, False), done.stderr
        printed += done.stdout
    assert "no script of urd found" in printed
    assert "0 of 10 changed" in printed
    assert '<subfield code="b">Devanagari' in (tmp_path / "with-scripts.xml").read_text()
    assert "hindi-reader" in (tmp_path / "bulk.jsonl").read_text()
    assert [*(tmp_path / "new-text").rglob("0001.txt")]
    assert re.search("[\u0900-\u097f]{3}", (tmp_path / "text/hindi-reader/0001.txt").read_text())
