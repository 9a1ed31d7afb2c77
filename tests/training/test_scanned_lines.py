import json
from random import Random

import cv2
import numpy as np
import pytest

from scriptid.training.networks import windows
from scriptid.training.networks.scanned_lines import scanned_lines

SOURCES = [
    ("Latn", "letters", "CC-BY-4.0"),
    ("Hebr", "shared-alike", "public domain and CC-BY-SA-3.0"),
    ("Latn", "lectaurep-mariages", "CC-BY-4.0"),
    ("Jpan", "columns", "MIT"),
]


@pytest.fixture
def lines(tmp_path):
    strip = cv2.putText(np.full((48, 300), 200, np.uint8), "some writing", (4, 34), 0, 1.4, 30, 2)
    with (tmp_path / "sources.jsonl").open("w") as sources:
        for script, source, licence in SOURCES:
            row = {"script": script, "source": source, "licence": licence, "kind": "handwritten"}
            print(json.dumps(row), file=sources)
            (folder := tmp_path / script / source).mkdir(parents=True)
            cv2.imwrite(str(folder / "1.jpg"), strip.T if script == "Jpan" else strip)
    return {each.source: each for each in scanned_lines(tmp_path)}


def examples_of(lines):
    bank, rng = windows.Examples({"print": [lines[0].line]}, lines), Random(0)
    return [bank.example({"print": 0, "nontext": 0, "scanned": 1}, rng) for _ in range(100)]


def test_a_share_alike_source_is_never_trained_on(lines):
    seen = {label for each in examples_of([*lines.values()]) for label in each.frames}
    assert windows.LABELS["Latn"] in seen
    assert windows.LABELS["Hebr"] not in seen


def test_a_partly_printed_source_teaches_nothing_of_handwriting(lines):
    for source, label in (("letters", 1), ("lectaurep-mariages", windows.IGNORE)):
        assert max(each.handwritten for each in examples_of([lines[source]])) == label


def test_a_column_is_laid_on_its_side(lines):
    assert lines["columns"].line.column
    assert lines["columns"].gray.shape == lines["letters"].gray.shape
