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

WRONG_MODELS = {"Latn": "eng", "Cyrl": "rus", "Deva": "hin", "Arab": "ara", "Grek": "ell"}
WRONG_MODELS |= {"Taml": "tam", "Hans": "chi_sim"}
FOUND, FALSE_ALARMS = 0.95, 1


def prepare(pages: Path, archive: Path) -> int:
    rows = [json.loads(line) for line in (pages / "labels.jsonl").read_text().splitlines()]
    scripts = cycle(WRONG_MODELS)
    for row in rows:
        shown = {{"Latf": "Latn", "Jpan": "Hans"}.get(code, code) for code in row["scripts"]}
        wrong = WRONG_MODELS[next(code for code in scripts if code not in shown)]
        for kind, model in {"right": row["tesseract"], "wrong": wrong}.items():
            (archive / kind).mkdir(parents=True, exist_ok=True)
            scan = Path(shutil.copy(pages / row["file"], archive / kind))
            if not (text := scan.with_suffix(".txt")).exists():
                command = ["tesseract", scan, "-", "-l", model]
                text.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"
    count = prepare(options.pages, options.work)
    with TemporaryDirectory() as index:
        scriptid.index_archive(options.work, index, prefect=False)
        listed = scriptid.audit(index, prefect=False).rows["document"].to_pylist()
    wrong, right = listed.count("wrong"), listed.count("right")
    print(f"Listed {wrong} of {count} pages read wrongly, and {right} of {count} read rightly.")
    raise SystemExit(wrong < FOUND * count or right > FALSE_ALARMS)


if __name__ == "__main__":
    main()
