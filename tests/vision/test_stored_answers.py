"""Results may change only together with the model's fingerprint, or indexes would go stale.

Store the answers again with: python -m tests.vision.test_stored_answers
"""

import json
from pathlib import Path

import pytest

import scriptid

STORED = Path(__file__).with_name("stored_answers.json")
ARCHIVE = Path(__file__).parents[2] / "samples/archive"
PIXELS, CONFIDENCE = 1, 0.01  # by which processors may differ


def answers():
    found, model = {}, scriptid.load_model()
    for file in sorted(path for path in ARCHIVE.rglob("*") if path.is_file()):
        for page in scriptid.identify(file, model=model):
            labels = [page.script, page.rotation, page.handwritten]
            labels += [share.script for share in page.scripts]
            found[f"{file.relative_to(ARCHIVE).as_posix()} {page.page}"] = {
                "labels": labels + [f"{r.level} {r.script}" for r in page.regions],
                "confidences": [round(each.confidence, 3) for each in (page, *page.regions)],
                "boxes": [edge for region in page.regions for edge in region.box],
            }
    return {"model": model.fingerprint, "pages": found}


def changed(old, new):
    def is_same(a, b):
        return (
            a["labels"] == b["labels"]
            and a["confidences"] == pytest.approx(b["confidences"], abs=CONFIDENCE)
            and a["boxes"] == pytest.approx(b["boxes"], abs=PIXELS)
        )

    return [name for name in old.keys() & new.keys() if not is_same(old[name], new[name])]


def test_results_change_only_with_the_fingerprint():
    stored, found = json.loads(STORED.read_text()), answers()
    assert found["model"] == stored["model"], __doc__
    assert found["pages"].keys() == stored["pages"].keys(), __doc__
    assert not changed(stored["pages"], found["pages"]), "Raise VERSION in vision/analyser.py."


if __name__ == "__main__":
    found = answers()
    stored = json.loads(STORED.read_text()) if STORED.exists() else {"model": None}
    if found["model"] == stored["model"] and changed(stored["pages"], found["pages"]):
        raise SystemExit("The results have changed. Raise VERSION in vision/analyser.py first.")
    STORED.write_text(json.dumps(found).replace("}, ", "},\n") + "\n")
