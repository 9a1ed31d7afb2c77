import json
from random import Random

import cv2
import numpy as np
import pytest

from scriptid.errors import ScriptidError
from scriptid.training.examples import real_ink
from scriptid.training.examples.labels import IGNORE, ILLEGIBLE, LABELS
from scriptid.training.examples.windows import Examples
from scriptid.training.real.lines import lines_in, lines_of
from scriptid.training.real.pages import HAND_LINES, real_pages
from scriptid.training.real.sources import RealFolders, read_rows

SOURCES = [
    ("Latn", "letters", "CC-BY-4.0"),
    ("Hebr", "shared-alike", "public domain and CC-BY-SA-3.0"),
    ("Latn", "lectaurep-mariages", "CC-BY-4.0"),
    ("Jpan", "columns", "MIT"),
]


def written(font=cv2.FONT_HERSHEY_SIMPLEX):
    return cv2.putText(np.full((48, 300), 200, np.uint8), "some writing", (4, 34), font, 1.4, 30, 2)


@pytest.fixture
def lines(tmp_path):
    strip = written()
    with (tmp_path / "sources.jsonl").open("w") as sources:
        for script, source, licence in SOURCES:
            row = {"script": script, "source": source, "licence": licence, "kind": "handwritten"}
            print(json.dumps(row), file=sources)
            (folder := tmp_path / script / source).mkdir(parents=True)
            cv2.imwrite(str(folder / "1.jpg"), strip.T if script == "Jpan" else strip)
    return {each.source.name: each for each in lines_in(tmp_path)}


def examples_of(lines, kind="real"):
    examples = Examples({"print": [lines[0].line]}, lines)
    rng = Random(0)
    return [examples.example({kind: 1}, rng) for _ in range(100)]


@pytest.mark.parametrize("kind", ["real", "real, redrawn"])
def test_a_share_alike_source_is_never_trained_on(lines, kind):
    seen = {label for each in examples_of([*lines.values()], kind) for label in each.frames}
    assert LABELS["Latn"] in seen
    assert LABELS["Hebr"] not in seen


def test_a_partly_printed_source_teaches_nothing_of_handwriting(lines):
    for source, label in (("letters", 1), ("lectaurep-mariages", IGNORE)):
        assert max(each.handwritten for each in examples_of([lines[source]])) == label


def test_a_column_is_laid_on_its_side(lines):
    assert lines["columns"].line.column
    assert lines["columns"].gray.shape == lines["letters"].gray.shape


def test_mirrored_ink_is_handwriting_in_no_script_and_no_orientation(lines):
    examples = examples_of([lines["letters"]], "real, mirrored")
    assert {label for e in examples for label in e.frames} == {LABELS[ILLEGIBLE], LABELS["Zxxx"]}
    assert {each.orientation for each in examples} == {IGNORE}
    assert max(each.handwritten for each in examples) == 1


@pytest.mark.parametrize("seed", range(4))
def test_mirrored_ink_leans_as_it_did_before(lines, seed):
    """Or else its slant alone would tell it from the real thing."""
    real = lines["letters"]
    real.line.ink[:] = 0
    for x in range(20, 280, 40):
        cv2.line(real.line.ink, (x, 45), (x + 16, 5), 255, 3, cv2.LINE_AA)
    ink = real_ink.mirrored(real, Random(seed)).line.ink[:, 60:260]
    shifts = range(-14, 15)
    best = max(shifts, key=lambda n: (np.roll(ink[35], n) / 255) @ ink[15])
    assert best == pytest.approx(8, abs=2)


def test_a_script_with_many_lines_does_not_crowd_out_the_others(lines):
    weights = real_ink.balanced_weights([*[lines["letters"]] * 100, lines["columns"]])
    assert 1 < sum(weights[:-1]) / weights[-1] < 5


def test_a_page_that_is_only_for_calibration_is_held_out(tmp_path):
    listed = read_rows(HAND_LINES)[0]["file"]
    cv2.imwrite(str(tmp_path / listed), np.tile(written(), (12, 3)))
    row = {"file": listed, "script": "Syrc", "kind": "woodblock", "source": "s", "licence": "MIT"}
    rows = [row | {"calibration_only": flag} for flag in (False, True)]
    (tmp_path / "labels.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    pages = [*real_pages(RealFolders(hands=tmp_path))]
    assert [page.source.held_out for page in pages] == [False, True]
    assert {line.source.handwritten for line in lines_of(pages[0], Random(0))} == {None}


def test_a_folder_without_its_list_is_named(tmp_path):
    with pytest.raises(ScriptidError, match=r"sources\.jsonl is missing"):
        next(lines_in(tmp_path))
