"""What a new classifier costs beside the first run: python -m benchmarks.new_model --scans FOLDER

The new model is the shipped one under another fingerprint. Times are those of a run's four steps,
with one worker, and so leave out the cluster's start.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import measure, parser_with_pages
from scriptid.models import describe, model_files

THRESHOLD, TARGET = 0.9, 0.15


def main() -> None:
    scans, files = parser_with_pages(__doc__, 0).parse_args().scans, model_files()
    files["model.json"] = describe(files, json.loads(files["model.json"]) | {"note": "new"})
    with TemporaryDirectory() as scratch:
        index, copy, model = (Path(scratch, name) for name in ("index", "copy", "model"))
        model.mkdir()
        for name, data in files.items():
            (model / name).write_bytes(data)
        first = measure(scans, index, 1)
        shutil.copytree(index, copy)
        every = measure(scans, index, 1, "--model", model)
        doubtful = measure(scans, copy, 1, "--model", model, "--only-below", THRESHOLD)
    for name, run in {
        "first run": first,
        "new classifier": every,
        "doubtful only": doubtful,
    }.items():
        share = run.seconds / first.seconds
        print(f"{name}: {run.summary['pages_processed']} pages, {run.seconds:.1f} s, {share:.0%}")
    raise SystemExit(doubtful.seconds >= TARGET * first.seconds)


if __name__ == "__main__":
    main()
