"""What `scriptid audit` finds after right and wrong OCR: python -m benchmarks.audit PAGES WORK

PAGES holds scans and a `labels.jsonl`, whose rows have `file`, `scripts`, and the right models in
`tesseract`. Each scan is read with those, and with a model for a script that it lacks. WORK keeps
the texts, so only the first run needs Tesseract's minutes.
"""

import argparse
import json
import os
import shutil
import subprocess
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid

# For each script, a Tesseract model to misread other scripts with
WRONG_MODELS = {
    "Latn": "eng",
    "Cyrl": "rus",
    "Deva": "hin",
    "Arab": "ara",
    "Grek": "ell",
    "Taml": "tam",
    "Hans": "chi_sim",
}
# These are so close that the model of one is not wrong for the other.
RELATIVES = {"Latf": "Latn", "Jpan": "Hans"}


def read_twice(pages: Path, archive: Path) -> int:
    """Copy each scan into `right/` and `wrong/` with its text beside it. Return how many."""
    rows = [json.loads(line) for line in (pages / "labels.jsonl").read_text().splitlines()]
    candidates = cycle(WRONG_MODELS)
    for row in rows:
        on_page = {RELATIVES.get(script, script) for script in row["scripts"]}
        wrong_script = next(script for script in candidates if script not in on_page)
        models = {"right": row["tesseract"], "wrong": WRONG_MODELS[wrong_script]}
        for folder, model in models.items():
            (archive / folder).mkdir(parents=True, exist_ok=True)
            scan = Path(shutil.copy(pages / row["file"], archive / folder))
            text = scan.with_suffix(".txt")
            if not text.exists():
                command = ["tesseract", scan, "-", "-l", model]
                text.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"
    count = read_twice(options.pages, options.work)
    with TemporaryDirectory() as index:
        scriptid.index_archive(options.work, index, prefect=False)
        listed = scriptid.audit(index, prefect=False).rows["document"].to_pylist()
    wrong = listed.count("wrong")
    right = listed.count("right")
    print(f"Listed {wrong} of {count} pages read wrongly, and {right} of {count} read rightly.")


if __name__ == "__main__":
    main()
